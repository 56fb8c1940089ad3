# What the user docs of 0.2.0 showed, besides what those of 0.1.0 did.

python:
  robolab_ros:
    - InputError
    - MissingDependencyError
    - RefusedError
    - RobolabError
  robolab_ros.audit:
    - Audit(urdf) set_urdf add_sample add_event report
  robolab_ros.bags:
    - Bag(path) name_of has messages last_before close
    - analyze(bag)
  robolab_ros.brain:
    - Embodiment
    - Memory movements similar get add delete deleted restore
    - Planner plan
    - Session(planner, memory, embodiment) do run_skills reset close
    - Table(seed) set_out close
    - choose_planner(choice, model, timeout_s)
  robolab_ros.client:
    - DOWN
    - Arm(side, link) send start_move start_grip move_to move_joints grip
    - Arms follow move_joints stop close do run_skills home reset_scene set_object_pose
    - Client follow move_joints stop close
    - CrateArm follow move_joints stop close do run_skills move_to grip reset
    - Handle(link, goal_id, node, cancel) result cancel
    - Move(reached, pose, message)
    - Piano follow move_joints stop close play play_file figures pin pause resume
    - Pose(position_m) from_matrix moved distance_to is_near
  robolab_ros.envs:
    - register
  robolab_ros.graph:
    - Demo(name, description, world, controller, timing, options, nodes, topics, writable) node processes
      check_files
    - Document(name, body) encode read decode
    - NodeSpec(name, implementation, description)
    - Parameter(name, default, description) check parse
    - Plugin(implementation)
    - Record
    - Service(name, description)
    - Timing
    - Topic(name, type, description)
    - document_topic(name, document, description)
    - load_demo(name)
  robolab_ros.graph.demo:
    - Demo
    - Timing(tick_s, look_ahead_s)
  robolab_ros.graph.specs:
    - Parameter(range)
    - Plugin
  robolab_ros.hands:
    - Hand(side, image, metric_m)
    - HandFrame(stamp_s) hand
    - PhotoDetector(model) detect close
    - VideoDetector(model) detect close
    - read_recording(path)
    - write_recording(path, frames)
  robolab_ros.learning:
    - DatasetWriter(folder, names, robot_type) add close
    - Episode(instruction) add finish
    - Policy(act) reset close
    - load_policy(name)
  robolab_ros.models:
    - ObjectSpec
    - SceneObject(name, shape, color, rgba, size_m, position_m) summary
    - WorldSpec
    - load_world(path)
  robolab_ros.models.shapes:
    - Box
    - Material
    - Part(material, mass_kg, collides)
  robolab_ros.models.urdf:
    - Joint(axis, limit)
    - Limit
    - Link
    - Robot to_urdf limits
  robolab_ros.motion:
    - Controller reset accept stop setpoints
    - GoalStatus ended
    - JointGroup(name, joints, closed, opened)
    - JointSample(time_s, joint_names, positions, velocities, efforts)
    - Pose(position_m) from_matrix moved distance_to is_near
    - Spring(stiffness, damping, max_acceleration)
    - SpringController(limits, springs, step_s) reset accept stop hold setpoints
    - Trajectory(joint_names, times_s, positions) shifted at check
  robolab_ros.motion.spring:
    - Spring
    - SpringController
  robolab_ros.nodes:
    - ControllerPlugin(node) reset stop hold obstacle setpoints
    - DiagnosticsPlugin(node) statuses close
    - LabNode(demo, name) publisher subscribe receive serve every post refuse set_status finish close beat
    - WorldPlugin(node) advance close
  robolab_ros.nodes.motor_controller:
    - ControllerPlugin groups
  robolab_ros.nodes.physics_sim:
    - WorldPlugin
  robolab_ros.physics:
    - RobotSimulation(urdf, limits) set_clock feed advance joint_sample close
    - Runner(simulation, controller) restart tick run run_until follow
    - Simulation feed advance joint_sample close
    - World(cell) set_clock feed joint_sample close reset reset_objects set_pose advance tool_pose link_pose
      opening held collisions objects pose is_at_rest touching rests_in
  robolab_ros.physics.robot_simulation:
    - RobotSimulation
    - STEP_S
  robolab_ros.piano:
    - Note(start_s, pitch, duration_s, velocity) with_pin
    - Score(notes) with_pin
    - ShadowPianist(env)
    - perform(score, instrument)
    - plan_performance(score, instrument)
    - read_score(path)
    - write_score(score, plan, path)
  robolab_ros.robots:
    - ArmModel tool_frames jacobian inverse nearest obstacle is_clear distances balls freedom tool_pose
      pose_errors_m
    - Cell(name, urdf, arms, limits, reach_m)
    - load_robot
  robolab_ros.sandbox:
    - run_commands(texts)
  robolab_ros.speech:
    - Recogniser(model) transcribe
  robolab_ros.tasks:
    - FPS
    - TASKS
    - Expert(task, models, look) reset pick grasp place carry release move grip
    - Features(task) observe pack goal
    - Grade
    - Referee(task) see grade
    - Snapshot(time_s, angles, openings, tools, held, objects) of pose heights_m holders is_on
    - Task(cell) objects is_done demonstrate with_cameras_of block tray
    - load_task(name)
  robolab_ros.teleop:
    - Station reset pose move_to grip home wait close
    - pick_and_place(station, name, target)
  robolab_ros.teleop.controller:
    - ArmController
  robolab_ros.teleop.picking:
    - pick_and_place
  robolab_ros.teleop.station:
    - Station

flags:
  analyze: --demo
  arm: --endpoint --send-key --use-sim-time
  collect: --task --robot --arms --package-path --cameras --world --seed --jobs --scheduler --episodes --out
    --resume
  do: --endpoint --send-key --robot --arms --package-path --world --seed
  evaluate: --task --robot --arms --package-path --cameras --world --seed --jobs --scheduler --policy
    --lerobot-python --episodes --time-limit --report --video
  export: --out --resume --task --cameras --robot --package-path --joints --action --image --instruction --fps
  mcp: --scene --robot --arms --package-path --world --seed --grip-force-n --layout --time-scale --alone
    --join --domain --namespace
  piano: --hands --engine --score-out --live --live-delay-s --midi-in --midi-out-port --use-sim-time
  play: --hands --engine --score-out
  robot: --json --package-path
  sandbox: --page-wait --use-sim-time
  score: --hands --score-out
  teleop: --robot --arms --package-path --world --task --cameras --seed --policy --lerobot-python --page-wait
    --planner --model --api-timeout-s --endpoint --send-key --voice --microphone --speech-model --use-sim-time

topics:
  geometry_msgs/msg/PoseStamped: arm/pose
  geometry_msgs/msg/TransformStamped: scene/set_pose
  sensor_msgs/msg/CompressedImage: browser/camera
  sensor_msgs/msg/Joy: piano/midi_in
  std_msgs/msg/Empty: hands/cue hands/cue_ready
  std_msgs/msg/String: goals goals/cancel arm/memory/restore browser/microphone/release piano/command
    piano/result piano/edit piano/live_notes browser/camera/release arms/description scene/status episode/task
    episode/status episode/events episode/frames arm/command arm/result arm/status arm/plan arm/memory
    arm/memory/replay arm/memory/delete voice/transcript voice/status
  std_msgs/msg/UInt8MultiArray: browser/microphone

documents:
  arm/memory: deleted
  arm/plan: id
  arm/result: id state choices
  arm/status: pending history planner_fault session world
  arms/description: name builtin reach_m scale table_size_m left right
  browser/camera/release: page reason
  browser/microphone/release: page reason
  episode/events: episode verdict task instruction seed robot arms names cameras
  episode/frames: episode time_s state environment_state commanded joints tools objects grade controlled
  episode/status: tasks task instruction running success kept kept_successes recorded
  goals: id kind state done code reason by joints start_s end_s time_s session
  hands/status: holder caption
  piano/command: id piece position_s
  piano/edit: id pins tracks channels
  piano/live_notes: plan notes pedal_spans_s
  piano/plan: tracks channels pins
  piano/report: unchecked_notes real_time_factor per_note
  piano/result: id state ok message take
  piano/transport: live
  sandbox/state: undo
  scene/status: seed request refusal layouts world
  voice/status: holder

parameters:
  brain_planner: endpoint send_key layout planner model api_timeout_s robot arms package_path
  cameras: robot arms package_path world task cameras
  hand_tracker: page_wait
  motor_controller: robot arms package_path
  physics_sim: engine robot arms package_path world task cameras seed
  piano_midi_in: midi_in
  piano_midi_out: midi_out_port
  piano_planner: hands live live_delay_s score_out
  policy: robot arms package_path world task cameras policy lerobot_python
  voice: microphone speech_model expected_nodes vocabulary grammar

services:
  std_srvs/srv/Trigger: piano/score hands/time episode/start episode/keep episode/redo episode/drop
