"""Recordings as rosbag2: writing, reading and analysis. Nothing here needs ROS."""
