"""Gestures and words, turned into objects and a camera."""
