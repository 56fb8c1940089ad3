"""Trajectories, limits, controllers and kinematics."""
