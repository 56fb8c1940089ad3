"""Runs a student's command against a live graph, and judges it from the measured world."""

from robolab_ros.grading.report import GradeReport, SeedResult

__all__ = ["GradeReport", "SeedResult"]
