import { Rotate3d } from "lucide";

import type { Bridge } from "./bridge";
import { DelayedClock } from "./clock";
import type { Layout } from "./layout";
import { Markers } from "./markers";
import { Meshes } from "./meshes";
import { type Data, type JointState, type MarkerArray, seconds } from "./messages";
import { Replay } from "./replay";
import { Robot } from "./robot";
import { Stage } from "./stage";
import { VideoRecorder } from "./video";
import { choice } from "./widgets";

/** What the page gives a demo. The robot and the `scene` markers are already drawn and kept moving. */
export interface Shell {
  bridge: Bridge;
  clock: DelayedClock;
  layout: Layout;
  stage: Stage;
  robot: Robot;
  markers: Markers;
  video: VideoRecorder;
  /** Undefined on a live graph. */
  replay: Replay | undefined;
  /** Connected to a live graph, and not as a visitor. */
  readonly canControl: boolean;
}

/** The default export of src/demos/NAME/index.ts. */
export interface Demo {
  title: string;
  /** Added to the clock's delay. Less feels more direct, and more rides out a worse connection. */
  marginMs?: number;
  mount(shell: Shell): void;
}

declare global {
  interface Window {
    /** For the browser's console, and for tests. */
    robolab: Shell;
  }
}

const ORBIT = "Orbit";

function offerCameras({ cameras }: Stage, layout: Layout): void {
  let views = cameras.views;
  let buttons = choice<string>("Camera", []);
  cameras.onChange.add(() => {
    if (views !== cameras.views) {
      views = cameras.views;
      const names = [...views.map(({ name }) => name), ORBIT].map((name): [string, string] => [name, name]);
      buttons = choice("Camera", names, (name) => cameras.select(name));
      layout.cameraSlot.replaceChildren(buttons.element);
    }
    buttons.set(cameras.view?.name ?? ORBIT);
  });
  const next = () => {
    const index = cameras.views.findIndex((view) => view === cameras.view) + 1;
    cameras.select(cameras.views[index % cameras.views.length]?.name);
  };
  layout.shortcut("v", "Next view", next);
  layout.addTool("Next view", Rotate3d, next, "next-view");
}

function followDemo(bridge: Bridge, layout: Layout, clock: DelayedClock, robot: Robot, markers: Markers): void {
  bridge.onTime.add((simS) => clock.observe("clock", simS));
  bridge.onDisconnect.add(() => clock.reset());
  bridge.subscribe<Data<string>>("robot_description", ({ data }) => {
    robot.describe(data);
    // Its meshes can take seconds to arrive.
    if (!robot.model) layout.state("robot", "Loading the robot…", "info");
  });
  bridge.subscribe<JointState>("joint_states", (state) => {
    clock.observe("joint_states", seconds(state.header.stamp));
    robot.addState(state);
  });
  // The lab's scenes are whole, and open with a nameless marker that draws nothing.
  const isWhole = ({ markers: [first] }: MarkerArray) => first?.ns === "" && first.action !== 0;
  bridge.subscribe<MarkerArray>("scene", (scene) => clock.observe("scene", markers.add(scene, isWhole(scene))));
}

export function createShell(bridge: Bridge, layout: Layout, demo: Demo): Shell {
  const clock = new DelayedClock(demo.marginMs ?? 20);
  const stage = new Stage(layout.canvas, clock);
  const meshes = new Meshes(bridge);
  const [robot, markers] = [new Robot(stage, meshes), new Markers(stage, meshes)];
  stage.resize(layout.frame);
  layout.onResize.add((frame) => stage.resize(frame));
  offerCameras(stage, layout);
  robot.onLoad.add(() => layout.state("robot"));

  // The default page finds the topics of a graph that is no demo.
  if (bridge.info?.demo) followDemo(bridge, layout, clock, robot, markers);

  return {
    bridge,
    clock,
    layout,
    stage,
    robot,
    markers,
    video: new VideoRecorder(stage, layout, bridge.info?.demo || "robot"),
    replay: bridge.info?.mode === "replay" ? new Replay(bridge, layout) : undefined,
    get canControl() {
      return bridge.info?.mode === "live" && !bridge.info.readOnly;
    },
  };
}
