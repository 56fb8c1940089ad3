# The sandbox's defaults. To change some, put them and the version in a file of your own:
#   robolab sandbox --config mine.yaml
version: 1

# How much of each new measurement is taken in 1/30 s, whatever the camera's real rate. 1 is no smoothing.
smoothing:
  pinch: 0.35
  position: 0.3
  hand_size: 0.2
  roll: 0.6
  spread: 0.4

# Thumb to index fingertip, in palm lengths: 0.06 and 0.09 of the picture for a palm that spans 0.18 of it.
pinch:
  on_gap: 0.34
  off_gap: 0.51
  release_grace_s: 0.133  # four frames at 30 a second

# A resting hand must move this far before anything follows it.
dead_zone:
  position: 0.003   # of the picture
  hand_size: 0.03   # as a ratio
  roll_rad: 0.07
  spread: 0.06      # palm lengths

grab:
  screen_radius: 0.12
  twist_sensitivity: 5.0
  depth_sensitivity: 1.2
  min_distance_m: 2
  max_distance_m: 25
  min_scale: 0.3
  max_scale: 4.0

throw:
  velocity_scale: 2.5
  min_speed_m_s: 1.5
  max_speed_m_s: 30
  window_s: 0.1  # four samples at 30 a second

camera:
  position_m: [-12, 0, 8]  # it looks at the origin; z is up
  field_of_view_deg: 60
  orbit_sensitivity: 3
  zoom_sensitivity: 1.4
  min_distance_m: 5
  max_distance_m: 30

# Unseen walls stand this far from the centre.
boundary_m: 14
