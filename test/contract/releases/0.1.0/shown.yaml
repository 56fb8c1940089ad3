# What the user docs of 0.1.0 showed.

python:
  robolab_ros.audit.audit:
    - Audit(urdf) add_sample add_event
    - Audit.report(finished)
    - describe
  robolab_ros.client:
    - Arms objects
    - Pose moved
  robolab_ros.config:
    - load_settings
  robolab_ros.hands.synthetic: []
  robolab_ros.models.instrument:
    - instrument
  robolab_ros.piano.midi_file:
    - read_score(path)
  robolab_ros.piano.offline:
    - perform(score, instrument, observer)
  robolab_ros.piano.planner:
    - plan_performance(score, instrument)
  robolab_ros.sandbox.commands:
    - GRAMMAR
  robolab_ros.sandbox.mime: []

flags:
  analyze: --json --report --csv --plot
  arm: --planner --model --api-timeout-s --grip-force-n --layout --voice --microphone --speech-model --port
    --share --origins --record --duration --only --without --no-browser --domain --subnet
  do: --scene --planner --model --grip-force-n --layout --report
  doctor: --port
  hear: --json --speech-model
  piano: --score --piece --tracks --channels --keys --tempo --transpose --fold --loop --once --time-scale
    --actuation --no-actuation --disabled-fingers --mute --wav --report --csv --plot --midi-out --port --share
    --origins --record --duration --only --without --no-browser --domain --subnet
  play: --piece --tracks --channels --keys --tempo --transpose --fold --no-actuation --disabled-fingers --wav
    --report --csv --plot --midi-out
  replay: --demo --inputs --once --paused --rate --position-s --loop --port --share --origins --only --without
    --mute --wav --no-browser --domain --subnet
  sandbox: --camera --loop --hand-model --microphone --speech-model --config --port --share --origins --record
    --duration --only --without --no-browser --domain --subnet
  score: --piece --tracks --channels --keys --transpose --fold --json --list
  teleop: --camera --loop --hand-model --motion-scale --config --port --share --origins --record --duration
    --only --without --no-browser --domain --subnet
  track: --json --hand-model --save

topics:
  diagnostic_msgs/msg/DiagnosticArray: /diagnostics
  diagnostic_msgs/msg/DiagnosticStatus: heartbeats
  geometry_msgs/msg/PoseStamped: left/target_pose right/target_pose left/pose right/pose
  rosgraph_msgs/msg/Clock: /clock
  sensor_msgs/msg/CompressedImage: hands/preview
  sensor_msgs/msg/JointState: joint_states arm/jog
  sensor_msgs/msg/Joy: piano/midi sandbox/mouse
  sensor_msgs/msg/PointCloud2: hands
  std_msgs/msg/Float64: left/target_gripper right/target_gripper left/gripper right/gripper
  std_msgs/msg/String: physics/state robot_description controller/state health refusals arm/command arm/result
    arm/status arm/plan arm/goal arm/nearest arm/memory arm/memory/replay arm/memory/delete voice/transcript
    voice/status piano/contacts piano/plan piano/transport piano/report piano/pieces piano/sound piano/upload
    sandbox/state sandbox/answers hands/status arms/status teleop/status
  std_msgs/msg/UInt8: piano/keys
  trajectory_msgs/msg/JointTrajectory: joint_trajectory joint_setpoints
  visualization_msgs/msg/Marker: sandbox/edits
  visualization_msgs/msg/MarkerArray: scene

documents:
  arm/goal: start_s end_s points
  arm/memory: notice movements
  arm/nearest: gripper_m held crates
  arm/plan: text planner movement_plan educational_note success_criteria duration_s keyframes
  arm/result: text ok message planner moved usage
  arm/status: state text progress queued planner last usage
  arms/status: left right
  controller/state: session ready
  hands/status: state message hands frames_per_s inference_ms
  health: demo ready nodes
  physics/state: session time_s paused time_scale real_time_factor overloaded controller
  piano/contacts: clock_s contacts
  piano/pieces: pieces
  piano/plan: id name keys tempo transpose from_s start_s end_s plan_s pedal_spans_s warnings notes
  piano/report: notes onset_error_ms chord_spread_ms note_f1 sound_f1 velocity_error sections clock_s name
    keys tempo transpose plan_s warnings takes take
  piano/sound: sound_card message
  piano/transport: state name piece position_s start_s end_s progress message inspecting take previous_take
    answer
  piano/upload: data id name tracks channels
  refusals: node input reason
  sandbox/answers: number text ok message
  sandbox/state: gesture mode objects object_limit selected hovered pointer camera tiles
  teleop/status: clutch left right
  voice/status: state message heard

services:
  std_srvs/srv/SetBool: teleop/clutch
  std_srvs/srv/Trigger: stop arm/reset piano/play piano/pause piano/restart piano/cancel hands/play_demo
    hands/stop_demo arms/home scene/reset

parameters:
  brain_planner: planner model api_timeout_s grip_force_n
  bridge: port share origins expected_nodes
  diagnostics: node_timeout_s expected_nodes duration once report csv plot midi_out
  hand_tracker: camera loop hand_model expected_nodes demo_recording
  physics_sim: paused time_scale controller_timeout_s expected_nodes layout grip_force_n start_keys actuation
    disabled_fingers config
  piano_audio: mute volume wav
  piano_planner: score piece tracks channels keys tempo transpose fold loop once position_s inspect_note
  recorder: record
  sandbox: config
  teleop: motion_scale config
  voice: microphone speech_model expected_nodes vocabulary grammar
