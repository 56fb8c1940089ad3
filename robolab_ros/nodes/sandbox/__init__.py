"""The sandbox's node and plug-in."""
