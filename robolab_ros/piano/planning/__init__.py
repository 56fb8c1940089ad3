"""The stages of `piano.planner`. Nothing here is public."""
