"""The piano's nodes and plug-ins."""
