# robolab do "put the block in the drawer" --robot panda --world examples/kitchen.yaml
version: 1
fit_to_robot: true
objects:
  chest: {shape: chest, fixed: true, position_m: [-0.32, -0.3], rpy_deg: [0, 0, 25]}
  plate: {shape: plate, position_m: [-0.24, 0.03]}
  bowl: {shape: bowl, position_m: [-0.18, 0.27]}
  mug: {shape: mug, position_m: [-0.02, 0.22], rpy_deg: [0, 0, 60]}
  cup: {shape: cup, position_m: [-0.06, 0.06]}
  marble: {shape: sphere, radius_m: 0.008, color: purple, mass_kg: 0.01, relative_to: cup, position_m: [0, 0, -0.025]}
  bottle: {shape: bottle, position_m: [0.12, -0.36], rpy_deg: [90, 0, 20]}
  fork: {shape: fork, position_m: [0.12, 0.32]}
  knife: {shape: knife, position_m: [0.12, 0.39]}
  spoon: {shape: spoon, position_m: [0.12, 0.46]}
  block: {shape: box, size_m: [0.04, 0.04, 0.04], color: red, position_m: [-0.06, -0.06]}
