# robolab teleop --robot panda --world examples/world.yaml --seed 3
version: 1
objects:
  bin:
    shape: container
    size_m: [0.18, 0.22, 0.06]
    color: white
    position_m: [-0.12, -0.24]
  ramp:
    shape: mesh
    file: wedge.obj
    scale: 0.001
    color: brown
    fixed: true
    position_m: [-0.3, 0.05]
    rpy_deg: [0, 0, 90]
  can:
    shape: cylinder
    radius_m: 0.02
    height_m: 0.07
    color: "#d03020"
    mass_kg: 0.08
    position_m: [[-0.2, 0.0], [0.0, 0.3]]
  ball:
    shape: sphere
    radius_m: 0.022
    color: orange
    friction: 1.0
    position_m: [[-0.2, 0.0], [0.0, 0.3]]
  die:
    shape: box
    size_m: [0.04, 0.04, 0.04]
    color: blue
    position_m: [[-0.2, 0.0], [0.0, 0.3]]
    rpy_deg: [0, 0, [-45, 45]]
