"""Two arms: kinematics, collision avoidance, their controller, and the mapping from hands to poses."""
