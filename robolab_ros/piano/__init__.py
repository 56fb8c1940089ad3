"""Scores, fingering, hand motion, evaluation and sound."""
