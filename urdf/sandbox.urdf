<?xml version="1.0"?>
<robot name="sandbox">
  <material name="ground">
    <color rgba="0.22745098 0.22745098 0.29019608 1" />
  </material>
  <link name="world">
    <visual>
      <origin xyz="0 0 -0.1" rpy="0 0 0" />
      <geometry>
        <box size="30 30 0.2" />
      </geometry>
      <material name="ground" />
    </visual>
    <collision>
      <origin xyz="0 0 -0.1" rpy="0 0 0" />
      <geometry>
        <box size="30 30 0.2" />
      </geometry>
    </collision>
  </link>
</robot>
