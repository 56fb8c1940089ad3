"""The crate arm's kinematics, collisions and springs."""
