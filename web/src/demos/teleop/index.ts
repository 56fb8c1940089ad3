import "./teleop.css";

import { House, RotateCcw } from "lucide";

import { button, capital, choice, controls, type Demo, h, relabel, row, type Shell } from "../../shell";
import { addCommands } from "../arm/command";
import { addMemoryPanel } from "../arm/lists";
import { Arm, TINTS } from "./arm";
import { addCameraPanel } from "./cameras";
import { Cell, SIDES } from "./cell";
import { addEpisodes } from "./episodes";
import { addGhost } from "./ghost";
import type { HandleMode } from "./grips";
import { Handles } from "./handles";
import { addKeyboard } from "./keyboard";
import { addMeasurements } from "./measurements";
import { addDrivePanel, addHandsPanel } from "./panels";
import { addSpot } from "./spot";
import { setStage } from "./views";

// They name no object, since a world may have any.
const EXAMPLES = ["Build a tower", "Pick up the nearest object", "Put everything back", "What is there?", "Help"];
const MODES: [HandleMode, string][] = [
  ["move", "Move"],
  ["turn", "Turn"],
];

/** The arm that the keys and the Grip button act on: the one last taken by a handle. Returns that button too. */
function armChooser(arms: Arm[], cell: Cell, { layout }: Shell) {
  let chosen = arms[0]!;
  const isOpen = () => chosen.status.target_gripper > 0.5;
  const grip = button("Grip", () => chosen.grip(isOpen() ? 0 : 1));
  const choose = (arm: Arm) => {
    if (!cell.has(arm.side)) return;
    chosen = arm;
    grip.style.color = `#${TINTS[arm.side].toString(16)}`;
  };
  arms.forEach((arm, index) => {
    layout.shortcut(`${index + 1}`, `Of two arms, choose the ${arm.side}`, () => choose(arm));
    arm.onChange.add(() => relabel(grip, isOpen() ? "Grip" : "Let go", {}));
  });
  layout.shortcut("g", "Close or open its gripper", () => grip.click());
  cell.onChange.add(() => choose(cell.has(chosen.side) ? chosen : arms.find(({ side }) => cell.has(side))!));
  return { chosen: () => chosen, choose, grip };
}

/** Three ways of working, each a tab: Drive, Command and Record. The foot holds the chosen one's main controls. */
function mount(shell: Shell): void {
  const { bridge, layout } = shell;
  const cell = new Cell(shell);
  setStage(cell, shell);
  const arms = SIDES.map((side) => new Arm(side, shell));
  for (const arm of arms) {
    addGhost(arm, cell, shell);
    addSpot(arm, cell, shell);
  }
  cell.onChange.add(() => {
    const { name = "", builtin = true } = cell.description ?? {};
    const pair = SIDES.every((side) => cell.has(side));
    layout.setTitle(builtin ? (pair ? "Two arms" : "One arm") : `${capital(name)}${pair ? " × 2" : ""}`);
  });

  const { chosen, choose, grip } = armChooser(arms, cell, shell);
  const handles = new Handles(arms, cell, shell, choose);
  const setMode = (mode: HandleMode) => modes.set((handles.mode = mode));
  const modes = choice("Handles", MODES, setMode);
  setMode("move");
  addKeyboard(chosen, cell, shell);
  // A handle or a key that is still held would send the next target at once.
  const call = (service: string) => {
    layout.onKeysLost.emit();
    for (const arm of arms) arm.forgetTarget();
    return shell.canControl ? bridge.call(service) : undefined;
  };

  const reset = async () => {
    // Its answer says what became of the arms, or of an episode.
    const reply = await call("scene/reset");
    if (reply?.success) layout.toast(`${capital(reply.message)}.`);
  };
  const tidy = () =>
    controls(
      row(
        button("Home", () => call("arms/home"), { icon: House }),
        button("Reset objects", reset, { icon: RotateCcw }),
      ),
    );

  addDrivePanel(arms, cell, shell, tidy());
  addHandsPanel(cell, shell);
  addMeasurements(arms, cell, shell);
  const { box, result } = addCommands(shell, EXAMPLES, tidy());
  addMemoryPanel(shell, "Command");
  const episode = addEpisodes(shell, call);
  addCameraPanel(shell);

  const actions = row(
    layout.onlyIn(["Drive"], modes.element),
    layout.onlyIn(["Command"], box),
    layout.onlyIn(["Record"], episode.buttons),
    layout.onlyIn(["Drive", "Record"], grip),
    layout.stopButton(() => call("stop")),
  );
  actions.classList.add("teleop-actions");
  const hint = h("p", { class: "muted teleop-hint needs-control" }, "Drag the ring around a gripper, or its arrows.");
  layout.foot("Table", layout.onlyIn(["Drive"], hint), episode.line, result, controls(actions));
  layout.shortcut("r", "Handles move, or turn", () => setMode(handles.mode === "move" ? "turn" : "move"));
  layout.shortcut("h", "Home", () => call("arms/home"));
}

export default { title: "Table", marginMs: 10, mount } satisfies Demo;
