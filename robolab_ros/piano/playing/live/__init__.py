"""The hands copy a keyboard as it is played, and a synthesiser hears what the keys do."""
