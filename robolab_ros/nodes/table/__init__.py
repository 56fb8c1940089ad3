"""The teleop demo's nodes and plug-ins."""
