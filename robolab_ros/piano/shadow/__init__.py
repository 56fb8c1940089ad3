"""Plays RoboPianist's two Shadow Hands. Only `pianist` may be imported without that extra."""
