version: 1
urdf: arm.urdf
name: my_arm
package_paths: [.]
xacro_args: {}
gripper:
  slide_a: {closed: 0.0, open: 0.03}
home: {joint2: 0.3}
limits:
  all: {velocity: 1.5}
  joint2: {lower: -1.2, acceleration: 4}
touching: [[link4, link6]]
