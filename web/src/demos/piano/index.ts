import "./piano.css";

import type { Demo } from "../../shell";
import { contactOverlay } from "./contacts";
import { editor } from "./edits";
import { addFiguresPanel } from "./figures";
import { measureKeyboard } from "./keyboard";
import { twoHandOffer } from "./offer";
import { shapePalms } from "./palms";
import { Recital } from "./recital";
import { scenery } from "./scenery";
import { addHandsPanel, addMusicPanel } from "./settings";
import { Sound } from "./sound";
import { Timeline } from "./timeline";
import { transportBar } from "./transport";
import { CLOSE_UP, pianoViews } from "./views";

export default {
  title: "Piano",
  // Nobody steers the hands directly, so an even rhythm is worth more than a quick picture.
  marginMs: 80,
  mount(shell) {
    const { bridge, layout, robot, stage } = shell;
    document.body.classList.add("piano");
    const recital = new Recital(shell);
    const sound = new Sound(shell, recital);
    const edit = editor(shell, recital);
    const timeline = new Timeline(shell, recital, edit);
    addMusicPanel(shell, recital, sound, edit);
    addHandsPanel(shell, ...contactOverlay(shell, recital));
    addFiguresPanel(shell, recital, sound.offset.element);
    const offer = twoHandOffer(shell, recital, sound);
    layout.foot("Transport", offer, transportBar(shell, recital, sound), timeline.element);

    const setScene = scenery(shell);
    robot.onLoad.add((model) => {
      const keyboard = measureKeyboard(model);
      shapePalms(model, keyboard.hands);
      setScene(keyboard);
      stage.cameras.setViews(pianoViews(shell, recital, keyboard));
    });
    timeline.onChoose.add((note) => {
      if (!shell.canControl || recital.transport?.live) return;
      sound.welcome();
      bridge.setParameter("piano_planner.inspect_note", note);
      stage.cameras.select(CLOSE_UP);
    });
  },
} satisfies Demo;
