# How hands drive the arms. Copy the lines that you want to change, with `version`, to a file of your own,
# and give it to `robolab teleop --config FILE`.
version: 1

# The camera's horizontal field of view. It scales motion towards the camera against motion across it.
field_of_view_deg: 60

# How long a hand is watched before it takes its arm.
engage_s: 0.5

# How far ahead a moving hand is extrapolated. More cuts lag, and overshoots more at a sudden stop.
lead_s: 0.035

# A fist lets go of the arm, so that the hand can move back without it.
fist_clutch: true

# With false, a gripper keeps its orientation and follows only the wrist's position.
follow_orientation: true
