"""Recordings as episodes for a data set: those kept in the teleop demo, or a whole bag of anyone's."""
