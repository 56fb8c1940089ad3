"""The built-in six-axis arm, in closed form."""
