"""Runs real demos for the tests, each on a ROS domain and a port of its own."""
