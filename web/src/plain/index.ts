import "./plain.css";

import { button, capital, type Demo, h, type JointState, row, type Shell } from "../shell";
import { followForeignGraph } from "./foreign";
import { JointReadouts } from "./joints";
import { frameTheScene } from "./views";

/** A button for each service without arguments that the bridge lets this page call. */
function addCommands({ bridge, layout }: Shell): void {
  const buttons = row();
  layout.panel({ title: "Commands", control: true }, buttons);
  let stop: HTMLElement | undefined;
  bridge.onAdvertise.add(() => {
    const names = bridge.triggers.map((name) => name.slice(`${bridge.info?.namespace}/`.length)).sort();
    const others = names.filter((name) => name !== "stop");
    buttons.replaceChildren(
      ...others.map((name) => button(capital(name.replace(/[_/]/g, " ")), () => bridge.call(name))),
    );
    if (!others.length) buttons.append("This graph has no other service that the page may call.");
    if (names.includes("stop"))
      stop ??= layout.foot(
        "Stop",
        layout.stopButton(() => bridge.call("stop")),
      );
  });
}

function addTopics({ bridge, layout }: Shell): void {
  const list = h("ul", { class: "list small", "aria-label": "Topics" });
  layout.panel({ title: "Topics" }, list);
  bridge.onAdvertise.add(() => {
    const topics = [...bridge.topics].sort(([a], [b]) => a.localeCompare(b));
    list.replaceChildren(
      ...topics.map(([name, type]) => h("li", {}, h("p", {}, name, h("br"), h("span", { class: "muted" }, type)))),
    );
  });
}

/** An empty stage says what would fill it. */
function explainEmptiness({ layout, robot, stage }: Shell, hasObjects: () => boolean): void {
  const hint = "Nothing to draw yet. Waiting for a URDF on robot_description, or markers on any topic.";
  stage.onFrame.add(() => layout.state("stage", robot.model || hasObjects() ? "" : hint, "info"));
}

/** For a demo that has no folder under demos/, and for a graph that is no demo at all. */
export function plainPage(name: string): Demo {
  return {
    title: name ? capital(name.replaceAll("_", " ")) : "ROS graph",
    mount(shell) {
      const joints = new JointReadouts(shell);
      const scenes = [shell.markers];
      const reframe = frameTheScene(shell, scenes);
      shell.markers.onShape.add(reframe);
      const onJoints = (state: JointState) => joints.add(state) && reframe();
      if (name) shell.bridge.subscribe("joint_states", onJoints);
      else followForeignGraph(shell, onJoints, (markers) => scenes.push(markers) && markers.onShape.add(reframe));
      explainEmptiness(shell, () => scenes.some(({ meshes }) => meshes.size > 0));
      if (shell.canControl) addCommands(shell);
      addTopics(shell);
    },
  };
}
