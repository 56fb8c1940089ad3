import { choice, type Demo, fadingFloor, type Shell } from "../../shell";
import { Arm, SIDES } from "./arm";
import { addGhost } from "./ghost";
import { addGizmos, type GizmoMode } from "./gizmos";
import { addKeyboard } from "./keyboard";
import { addArmPanel, addControlPanel, addHandsPanel } from "./panels";

function setStage({ stage }: Shell): void {
  stage.scene.add(fadingFloor(3.5));
  stage.light.aim([0, 0, 0.8], 1.2);
  stage.cameras.setViews([
    // From where the user's hands are, so that left is left.
    { name: "Operator", pose: { position: [-2.1, 0, 2], target: [0, 0, 1.02], fovDeg: 26, aspect: 1.25 } },
    { name: "Overhead", pose: { position: [-0.15, 0, 3.4], target: [0, 0, 0.8], fovDeg: 27, aspect: 1.3 } },
    { name: "Side", pose: { position: [-1.2, -2, 1.5], target: [0, 0, 1], fovDeg: 28, aspect: 1.3 } },
  ]);
}

function mount(shell: Shell): void {
  const { bridge, layout } = shell;
  setStage(shell);
  const arms = SIDES.map((side) => new Arm(side, shell));
  for (const arm of arms) {
    addGhost(arm, shell);
    addArmPanel(arm, shell);
  }

  let chosen = arms[0]!;
  const choose = (arm: Arm) => armChoice.set((chosen = arm));
  const named = arms.map((arm): [Arm, string] => [arm, `Keys: ${arm.side}`]);
  const armChoice = choice("The arm that the keys move", named, choose);
  choose(chosen);

  let mode: GizmoMode = "translate";
  const setGizmos = addGizmos(arms, shell, choose);
  const setMode = (next: GizmoMode) => [modeChoice.set((mode = next)), setGizmos(next)];
  const modes: [GizmoMode, string][] = [
    ["translate", "Move"],
    ["rotate", "Turn"],
    ["off", "Hide"],
  ];
  const modeChoice = choice("Handles", modes, setMode);
  setMode(mode);

  addHandsPanel(arms, shell);
  addControlPanel(shell, modeChoice.element, armChoice.element);
  addKeyboard(() => chosen, shell);
  arms.forEach((arm, index) => layout.shortcut(`${index + 1}`, `Choose the ${arm.side} arm`, () => choose(arm)));
  layout.shortcut("g", "Close or open its gripper", () => chosen.grip(chosen.status.target_gripper > 0.5 ? 0 : 1));
  layout.shortcut("r", "Handles move, or turn", () => setMode(mode === "translate" ? "rotate" : "translate"));
  layout.shortcut("h", "Home", () => shell.canControl && bridge.call("arms/home"));
  layout.shortcut("Escape", "Stop", () => shell.canControl && bridge.call("stop"));
}

export default { title: "Two arms", marginMs: 10, mount } satisfies Demo;
