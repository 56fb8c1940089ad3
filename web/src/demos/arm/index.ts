import { RotateCcw } from "lucide";
import { Vector3 } from "three";

import { button, type CameraPose, controls, type Demo, row } from "../../shell";
import { addCommands } from "./command";
import { addJogPanel } from "./jog";
import { addLabels } from "./labels";
import { addCratesPanel, addMemoryPanel } from "./lists";
import { addRoom } from "./room";

const EXAMPLES = [
  "Pick up crate 3",
  "Put it on crate 1",
  "Stack the three nearest crates",
  "Put everything back",
  "Wave",
];

export default {
  title: "Arm",
  mount(shell) {
    const besideGripper = (): CameraPose => {
      const target = shell.robot.model?.links.palm?.localToWorld(new Vector3(0, 0, 0.35)) ?? new Vector3(1, 0, 1);
      const offset = new Vector3(1.7, -1.2, 1).applyAxisAngle(new Vector3(0, 0, 1), Math.atan2(target.y, target.x));
      return { position: offset.add(target).toArray(), target: target.toArray(), fovDeg: 36 };
    };
    shell.stage.cameras.setViews([
      { name: "Room", pose: { position: [4.5, -2.4, 3.7], target: [0, 0, 0.36], fovDeg: 29, aspect: 1.25 } },
      { name: "Gripper", pose: besideGripper, glideMs: 500 },
      // The arm's front is at the top, so its left is the viewer's.
      { name: "Above", pose: { position: [-0.6, 0, 7], target: [0, 0, 0], fovDeg: 32, aspect: 1 } },
    ]);
    addRoom(shell);
    addLabels(shell);
    const { bridge, layout } = shell;
    const stop = layout.stopButton(() => {
      if (!shell.canControl) return;
      // The service answers, and the empty trajectory is what a recording keeps.
      bridge.publish("joint_trajectory", "trajectory_msgs/msg/JointTrajectory", {});
      void bridge.call("stop");
    });
    const reset = button("Reset", () => bridge.call("arm/reset"), { icon: RotateCcw });
    const { result, box } = addCommands(shell, EXAMPLES, controls(row(reset)));
    layout.foot("Command bar", result, controls(row(box, stop)));
    addMemoryPanel(shell);
    addJogPanel(shell);
    addCratesPanel(shell);
  },
} satisfies Demo;
