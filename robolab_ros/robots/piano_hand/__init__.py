"""The piano hand's kinematics, and the limits on its motion."""
