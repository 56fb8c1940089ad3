# The SO-100 follower arm (TheRobotStudio, Apache 2.0).
version: 1
name: so100
urdf: package://example-robot-data/robots/so_arm_description/urdf/so100.urdf
limits:
  # It has the SO-101's servos, for which this URDF says 35 N·m and 1 rad/s.
  all: {effort: 1.6, velocity: 4}
