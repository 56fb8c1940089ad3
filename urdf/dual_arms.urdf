<?xml version="1.0"?>
<robot name="dual_arms">
  <material name="blue_paint">
    <color rgba="0.1 0.36 0.86 1" />
  </material>
  <material name="dark_metal">
    <color rgba="0.13 0.14 0.16 1" />
  </material>
  <material name="orange_paint">
    <color rgba="0.98 0.45 0.08 1" />
  </material>
  <material name="rubber">
    <color rgba="0.06 0.06 0.07 1" />
  </material>
  <material name="steel">
    <color rgba="0.75 0.77 0.8 1" />
  </material>
  <material name="wood">
    <color rgba="0.72 0.58 0.42 1" />
  </material>
  <link name="world" />
  <link name="table">
    <inertial>
      <origin xyz="0 0 0.6830303" rpy="0 0 0" />
      <mass value="33" />
      <inertia ixx="8.568097" ixy="0" ixz="0" iyy="4.888097" iyz="0" izz="10.74" />
    </inertial>
    <visual>
      <origin xyz="0 0 0.78" rpy="0 0 0" />
      <geometry>
        <box size="1 1.4 0.04" />
      </geometry>
      <material name="wood" />
    </visual>
    <collision>
      <origin xyz="0 0 0.78" rpy="0 0 0" />
      <geometry>
        <box size="1 1.4 0.04" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="-0.425 -0.625 0.38" rpy="0 0 0" />
      <geometry>
        <box size="0.05 0.05 0.76" />
      </geometry>
      <material name="dark_metal" />
    </visual>
    <collision>
      <origin xyz="-0.425 -0.625 0.38" rpy="0 0 0" />
      <geometry>
        <box size="0.05 0.05 0.76" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="-0.425 0.625 0.38" rpy="0 0 0" />
      <geometry>
        <box size="0.05 0.05 0.76" />
      </geometry>
      <material name="dark_metal" />
    </visual>
    <collision>
      <origin xyz="-0.425 0.625 0.38" rpy="0 0 0" />
      <geometry>
        <box size="0.05 0.05 0.76" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.425 -0.625 0.38" rpy="0 0 0" />
      <geometry>
        <box size="0.05 0.05 0.76" />
      </geometry>
      <material name="dark_metal" />
    </visual>
    <collision>
      <origin xyz="0.425 -0.625 0.38" rpy="0 0 0" />
      <geometry>
        <box size="0.05 0.05 0.76" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.425 0.625 0.38" rpy="0 0 0" />
      <geometry>
        <box size="0.05 0.05 0.76" />
      </geometry>
      <material name="dark_metal" />
    </visual>
    <collision>
      <origin xyz="0.425 0.625 0.38" rpy="0 0 0" />
      <geometry>
        <box size="0.05 0.05 0.76" />
      </geometry>
    </collision>
  </link>
  <link name="left_base">
    <inertial>
      <origin xyz="0 0 0.04" rpy="0 0 0" />
      <mass value="3" />
      <inertia ixx="0.00476875" ixy="0" ixz="0" iyy="0.00476875" iyz="0" izz="0.0063375" />
    </inertial>
    <visual>
      <origin xyz="0 0 0.04" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.065" length="0.08" />
      </geometry>
      <material name="dark_metal" />
    </visual>
    <collision>
      <origin xyz="0 0 0.04" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.065" length="0.08" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.084" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.061" length="0.008" />
      </geometry>
      <material name="steel" />
    </visual>
  </link>
  <link name="left_shoulder">
    <inertial>
      <origin xyz="0 0 -0.062" rpy="0 0 0" />
      <mass value="2" />
      <inertia ixx="0.0032346667" ixy="0" ixz="0" iyy="0.0032346667" iyz="0" izz="0.003136" />
    </inertial>
    <visual>
      <origin xyz="0 0 -0.062" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.056" length="0.1" />
      </geometry>
      <material name="blue_paint" />
    </visual>
    <collision>
      <origin xyz="0 0 -0.062" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.056" length="0.1" />
      </geometry>
    </collision>
  </link>
  <link name="left_upper_arm">
    <inertial>
      <origin xyz="0 0 0.1" rpy="0 0 0" />
      <mass value="2.5" />
      <inertia ixx="0.043456715" ixy="0" ixz="0" iyy="0.043456715" iyz="0" izz="0.002228096" />
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.052" />
      </geometry>
      <material name="dark_metal" />
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.052" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0" rpy="1.5707963 0 0" />
      <geometry>
        <cylinder radius="0.0234" length="0.0988" />
      </geometry>
      <material name="steel" />
    </visual>
    <visual>
      <origin xyz="0 0 0.2" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.03744" length="0.4" />
      </geometry>
      <material name="blue_paint" />
    </visual>
    <collision>
      <origin xyz="0 0 0.2" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.03744" length="0.4" />
      </geometry>
    </collision>
  </link>
  <link name="left_forearm">
    <inertial>
      <origin xyz="0 0 0.0475" rpy="0 0 0" />
      <mass value="1.2" />
      <inertia ixx="0.005020916" ixy="0" ixz="0" iyy="0.005020916" iyz="0" izz="0.000632832" />
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.04" />
      </geometry>
      <material name="dark_metal" />
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.04" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0" rpy="1.5707963 0 0" />
      <geometry>
        <cylinder radius="0.018" length="0.076" />
      </geometry>
      <material name="steel" />
    </visual>
    <visual>
      <origin xyz="0 0 0.095" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.0288" length="0.19" />
      </geometry>
      <material name="blue_paint" />
    </visual>
    <collision>
      <origin xyz="0 0 0.095" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.0288" length="0.19" />
      </geometry>
    </collision>
  </link>
  <link name="left_wrist">
    <inertial>
      <origin xyz="0 0 0.095" rpy="0 0 0" />
      <mass value="0.6" />
      <inertia ixx="0.001865" ixy="0" ixz="0" iyy="0.001865" iyz="0" izz="0.00012" />
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.031" length="0.014" />
      </geometry>
      <material name="steel" />
    </visual>
    <visual>
      <origin xyz="0 0 0.095" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.02" length="0.19" />
      </geometry>
      <material name="blue_paint" />
    </visual>
    <collision>
      <origin xyz="0 0 0.095" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.02" length="0.19" />
      </geometry>
    </collision>
  </link>
  <link name="left_flange">
    <inertial>
      <origin xyz="0 0 0.01" rpy="0 0 0" />
      <mass value="0.4" />
      <inertia ixx="0.00033695333" ixy="0" ixz="0" iyy="0.00033695333" iyz="0" izz="0.00017172" />
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.036" />
      </geometry>
      <material name="dark_metal" />
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.036" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.04" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.018" length="0.08" />
      </geometry>
      <material name="steel" />
    </visual>
    <collision>
      <origin xyz="0 0 0.04" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.018" length="0.08" />
      </geometry>
    </collision>
  </link>
  <link name="left_gripper">
    <inertial>
      <origin xyz="0 0 0.10766667" rpy="0 0 0" />
      <mass value="0.6" />
      <inertia ixx="0.00023405" ixy="0" ixz="0" iyy="0.00052418333" iyz="0" izz="0.00044943333" />
    </inertial>
    <visual>
      <origin xyz="0 0 0.089" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.027" length="0.02" />
      </geometry>
      <material name="dark_metal" />
    </visual>
    <collision>
      <origin xyz="0 0 0.089" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.027" length="0.02" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.117" rpy="0 0 0" />
      <geometry>
        <box size="0.1 0.036 0.036" />
      </geometry>
      <material name="blue_paint" />
    </visual>
    <collision>
      <origin xyz="0 0 0.117" rpy="0 0 0" />
      <geometry>
        <box size="0.1 0.036 0.036" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.135" rpy="0 1.5707963 0" />
      <geometry>
        <cylinder radius="0.004" length="0.09" />
      </geometry>
      <material name="steel" />
    </visual>
  </link>
  <link name="left_finger_a">
    <inertial>
      <origin xyz="0.005 0 -0.025" rpy="0 0 0" />
      <mass value="0.1" />
      <inertia ixx="4.4166667e-05" ixy="0" ixz="0" iyy="4.1666667e-05" iyz="0" izz="4.1666667e-06" />
    </inertial>
    <visual>
      <origin xyz="0.005 0 -0.025" rpy="0 0 0" />
      <geometry>
        <box size="0.01 0.02 0.07" />
      </geometry>
      <material name="rubber" />
    </visual>
    <collision>
      <origin xyz="0.005 0 -0.025" rpy="0 0 0" />
      <geometry>
        <box size="0.01 0.02 0.07" />
      </geometry>
    </collision>
  </link>
  <link name="left_finger_b">
    <inertial>
      <origin xyz="-0.005 0 -0.025" rpy="0 0 0" />
      <mass value="0.1" />
      <inertia ixx="4.4166667e-05" ixy="0" ixz="0" iyy="4.1666667e-05" iyz="0" izz="4.1666667e-06" />
    </inertial>
    <visual>
      <origin xyz="-0.005 0 -0.025" rpy="0 0 0" />
      <geometry>
        <box size="0.01 0.02 0.07" />
      </geometry>
      <material name="rubber" />
    </visual>
    <collision>
      <origin xyz="-0.005 0 -0.025" rpy="0 0 0" />
      <geometry>
        <box size="0.01 0.02 0.07" />
      </geometry>
    </collision>
  </link>
  <link name="left_tool">
    <inertial>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <mass value="0.001" />
      <inertia ixx="4e-10" ixy="0" ixz="0" iyy="4e-10" iyz="0" izz="4e-10" />
    </inertial>
  </link>
  <link name="right_base">
    <inertial>
      <origin xyz="0 0 0.04" rpy="0 0 0" />
      <mass value="3" />
      <inertia ixx="0.00476875" ixy="0" ixz="0" iyy="0.00476875" iyz="0" izz="0.0063375" />
    </inertial>
    <visual>
      <origin xyz="0 0 0.04" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.065" length="0.08" />
      </geometry>
      <material name="dark_metal" />
    </visual>
    <collision>
      <origin xyz="0 0 0.04" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.065" length="0.08" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.084" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.061" length="0.008" />
      </geometry>
      <material name="steel" />
    </visual>
  </link>
  <link name="right_shoulder">
    <inertial>
      <origin xyz="0 0 -0.062" rpy="0 0 0" />
      <mass value="2" />
      <inertia ixx="0.0032346667" ixy="0" ixz="0" iyy="0.0032346667" iyz="0" izz="0.003136" />
    </inertial>
    <visual>
      <origin xyz="0 0 -0.062" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.056" length="0.1" />
      </geometry>
      <material name="orange_paint" />
    </visual>
    <collision>
      <origin xyz="0 0 -0.062" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.056" length="0.1" />
      </geometry>
    </collision>
  </link>
  <link name="right_upper_arm">
    <inertial>
      <origin xyz="0 0 0.1" rpy="0 0 0" />
      <mass value="2.5" />
      <inertia ixx="0.043456715" ixy="0" ixz="0" iyy="0.043456715" iyz="0" izz="0.002228096" />
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.052" />
      </geometry>
      <material name="dark_metal" />
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.052" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0" rpy="1.5707963 0 0" />
      <geometry>
        <cylinder radius="0.0234" length="0.0988" />
      </geometry>
      <material name="steel" />
    </visual>
    <visual>
      <origin xyz="0 0 0.2" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.03744" length="0.4" />
      </geometry>
      <material name="orange_paint" />
    </visual>
    <collision>
      <origin xyz="0 0 0.2" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.03744" length="0.4" />
      </geometry>
    </collision>
  </link>
  <link name="right_forearm">
    <inertial>
      <origin xyz="0 0 0.0475" rpy="0 0 0" />
      <mass value="1.2" />
      <inertia ixx="0.005020916" ixy="0" ixz="0" iyy="0.005020916" iyz="0" izz="0.000632832" />
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.04" />
      </geometry>
      <material name="dark_metal" />
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.04" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0" rpy="1.5707963 0 0" />
      <geometry>
        <cylinder radius="0.018" length="0.076" />
      </geometry>
      <material name="steel" />
    </visual>
    <visual>
      <origin xyz="0 0 0.095" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.0288" length="0.19" />
      </geometry>
      <material name="orange_paint" />
    </visual>
    <collision>
      <origin xyz="0 0 0.095" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.0288" length="0.19" />
      </geometry>
    </collision>
  </link>
  <link name="right_wrist">
    <inertial>
      <origin xyz="0 0 0.095" rpy="0 0 0" />
      <mass value="0.6" />
      <inertia ixx="0.001865" ixy="0" ixz="0" iyy="0.001865" iyz="0" izz="0.00012" />
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.031" length="0.014" />
      </geometry>
      <material name="steel" />
    </visual>
    <visual>
      <origin xyz="0 0 0.095" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.02" length="0.19" />
      </geometry>
      <material name="orange_paint" />
    </visual>
    <collision>
      <origin xyz="0 0 0.095" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.02" length="0.19" />
      </geometry>
    </collision>
  </link>
  <link name="right_flange">
    <inertial>
      <origin xyz="0 0 0.01" rpy="0 0 0" />
      <mass value="0.4" />
      <inertia ixx="0.00033695333" ixy="0" ixz="0" iyy="0.00033695333" iyz="0" izz="0.00017172" />
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.036" />
      </geometry>
      <material name="dark_metal" />
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.036" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.04" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.018" length="0.08" />
      </geometry>
      <material name="steel" />
    </visual>
    <collision>
      <origin xyz="0 0 0.04" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.018" length="0.08" />
      </geometry>
    </collision>
  </link>
  <link name="right_gripper">
    <inertial>
      <origin xyz="0 0 0.10766667" rpy="0 0 0" />
      <mass value="0.6" />
      <inertia ixx="0.00023405" ixy="0" ixz="0" iyy="0.00052418333" iyz="0" izz="0.00044943333" />
    </inertial>
    <visual>
      <origin xyz="0 0 0.089" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.027" length="0.02" />
      </geometry>
      <material name="dark_metal" />
    </visual>
    <collision>
      <origin xyz="0 0 0.089" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.027" length="0.02" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.117" rpy="0 0 0" />
      <geometry>
        <box size="0.1 0.036 0.036" />
      </geometry>
      <material name="orange_paint" />
    </visual>
    <collision>
      <origin xyz="0 0 0.117" rpy="0 0 0" />
      <geometry>
        <box size="0.1 0.036 0.036" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.135" rpy="0 1.5707963 0" />
      <geometry>
        <cylinder radius="0.004" length="0.09" />
      </geometry>
      <material name="steel" />
    </visual>
  </link>
  <link name="right_finger_a">
    <inertial>
      <origin xyz="0.005 0 -0.025" rpy="0 0 0" />
      <mass value="0.1" />
      <inertia ixx="4.4166667e-05" ixy="0" ixz="0" iyy="4.1666667e-05" iyz="0" izz="4.1666667e-06" />
    </inertial>
    <visual>
      <origin xyz="0.005 0 -0.025" rpy="0 0 0" />
      <geometry>
        <box size="0.01 0.02 0.07" />
      </geometry>
      <material name="rubber" />
    </visual>
    <collision>
      <origin xyz="0.005 0 -0.025" rpy="0 0 0" />
      <geometry>
        <box size="0.01 0.02 0.07" />
      </geometry>
    </collision>
  </link>
  <link name="right_finger_b">
    <inertial>
      <origin xyz="-0.005 0 -0.025" rpy="0 0 0" />
      <mass value="0.1" />
      <inertia ixx="4.4166667e-05" ixy="0" ixz="0" iyy="4.1666667e-05" iyz="0" izz="4.1666667e-06" />
    </inertial>
    <visual>
      <origin xyz="-0.005 0 -0.025" rpy="0 0 0" />
      <geometry>
        <box size="0.01 0.02 0.07" />
      </geometry>
      <material name="rubber" />
    </visual>
    <collision>
      <origin xyz="-0.005 0 -0.025" rpy="0 0 0" />
      <geometry>
        <box size="0.01 0.02 0.07" />
      </geometry>
    </collision>
  </link>
  <link name="right_tool">
    <inertial>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <mass value="0.001" />
      <inertia ixx="4e-10" ixy="0" ixz="0" iyy="4e-10" iyz="0" izz="4e-10" />
    </inertial>
  </link>
  <joint name="table_mount" type="fixed">
    <parent link="world" />
    <child link="table" />
    <origin xyz="0 0 0" rpy="0 0 0" />
  </joint>
  <joint name="left_mount" type="fixed">
    <parent link="table" />
    <child link="left_base" />
    <origin xyz="0.3 0.4 0.8" rpy="0 0 3.1415927" />
  </joint>
  <joint name="left_base_yaw" type="revolute">
    <parent link="left_base" />
    <child link="left_shoulder" />
    <origin xyz="0 0 0.2" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-3.1415927" upper="3.1415927" effort="150" velocity="2.5" />
  </joint>
  <joint name="left_shoulder_pitch" type="revolute">
    <parent link="left_shoulder" />
    <child link="left_upper_arm" />
    <origin xyz="0 0 0" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-1.6" upper="1.6" effort="200" velocity="2.5" />
  </joint>
  <joint name="left_elbow_pitch" type="revolute">
    <parent link="left_upper_arm" />
    <child link="left_forearm" />
    <origin xyz="0 0 0.4" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="0.2" upper="2.65" effort="120" velocity="3" />
  </joint>
  <joint name="left_wrist_roll" type="revolute">
    <parent link="left_forearm" />
    <child link="left_wrist" />
    <origin xyz="0 0 0.19" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-4.712389" upper="4.712389" effort="30" velocity="3.5" />
  </joint>
  <joint name="left_wrist_pitch" type="revolute">
    <parent link="left_wrist" />
    <child link="left_flange" />
    <origin xyz="0 0 0.19" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-2.44" upper="2.44" effort="30" velocity="3.5" />
  </joint>
  <joint name="left_gripper_roll" type="revolute">
    <parent link="left_flange" />
    <child link="left_gripper" />
    <origin xyz="0 0 0" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-4.712389" upper="4.712389" effort="15" velocity="4" />
  </joint>
  <joint name="left_finger_a" type="prismatic">
    <parent link="left_gripper" />
    <child link="left_finger_a" />
    <origin xyz="0 0 0.195" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="0" upper="0.04" effort="30" velocity="0.15" />
  </joint>
  <joint name="left_finger_b" type="prismatic">
    <parent link="left_gripper" />
    <child link="left_finger_b" />
    <origin xyz="0 0 0.195" rpy="0 0 0" />
    <axis xyz="-1 0 0" />
    <limit lower="0" upper="0.04" effort="30" velocity="0.15" />
  </joint>
  <joint name="left_tool_mount" type="fixed">
    <parent link="left_gripper" />
    <child link="left_tool" />
    <origin xyz="0 0 0.195" rpy="0 0 0" />
  </joint>
  <joint name="right_mount" type="fixed">
    <parent link="table" />
    <child link="right_base" />
    <origin xyz="0.3 -0.4 0.8" rpy="0 0 3.1415927" />
  </joint>
  <joint name="right_base_yaw" type="revolute">
    <parent link="right_base" />
    <child link="right_shoulder" />
    <origin xyz="0 0 0.2" rpy="0 0 0" />
    <axis xyz="0 0 -1" />
    <limit lower="-3.1415927" upper="3.1415927" effort="150" velocity="2.5" />
  </joint>
  <joint name="right_shoulder_pitch" type="revolute">
    <parent link="right_shoulder" />
    <child link="right_upper_arm" />
    <origin xyz="0 0 0" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-1.6" upper="1.6" effort="200" velocity="2.5" />
  </joint>
  <joint name="right_elbow_pitch" type="revolute">
    <parent link="right_upper_arm" />
    <child link="right_forearm" />
    <origin xyz="0 0 0.4" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="0.2" upper="2.65" effort="120" velocity="3" />
  </joint>
  <joint name="right_wrist_roll" type="revolute">
    <parent link="right_forearm" />
    <child link="right_wrist" />
    <origin xyz="0 0 0.19" rpy="0 0 0" />
    <axis xyz="0 0 -1" />
    <limit lower="-4.712389" upper="4.712389" effort="30" velocity="3.5" />
  </joint>
  <joint name="right_wrist_pitch" type="revolute">
    <parent link="right_wrist" />
    <child link="right_flange" />
    <origin xyz="0 0 0.19" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-2.44" upper="2.44" effort="30" velocity="3.5" />
  </joint>
  <joint name="right_gripper_roll" type="revolute">
    <parent link="right_flange" />
    <child link="right_gripper" />
    <origin xyz="0 0 0" rpy="0 0 0" />
    <axis xyz="0 0 -1" />
    <limit lower="-4.712389" upper="4.712389" effort="15" velocity="4" />
  </joint>
  <joint name="right_finger_a" type="prismatic">
    <parent link="right_gripper" />
    <child link="right_finger_a" />
    <origin xyz="0 0 0.195" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="0" upper="0.04" effort="30" velocity="0.15" />
  </joint>
  <joint name="right_finger_b" type="prismatic">
    <parent link="right_gripper" />
    <child link="right_finger_b" />
    <origin xyz="0 0 0.195" rpy="0 0 0" />
    <axis xyz="-1 0 0" />
    <limit lower="0" upper="0.04" effort="30" velocity="0.15" />
  </joint>
  <joint name="right_tool_mount" type="fixed">
    <parent link="right_gripper" />
    <child link="right_tool" />
    <origin xyz="0 0 0.195" rpy="0 0 0" />
  </joint>
</robot>
