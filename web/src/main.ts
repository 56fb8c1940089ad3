import "./styles/base.css";
import "./styles/layout.css";
import "./styles/widgets.css";

import demos from "robolab:demos";

import { Bridge, type BridgeInfo } from "./shell/bridge";
import { showHealth } from "./shell/health";
import { Layout } from "./shell/layout";
import { createShell } from "./shell/shell";

const bridge = new Bridge();
const layout = new Layout();
showHealth(bridge, layout);

async function start({ demo: name }: BridgeInfo): Promise<void> {
  const demo = Object.hasOwn(demos, name) ? (await demos[name]!()).default : (await import("./plain")).plainPage(name);
  layout.setTitle(demo.title);
  // Nothing is awaited from here on, so every listener is in place before a latched message arrives.
  window.robolab = createShell(bridge, layout, demo);
  demo.mount(window.robolab);
  // The bridge told of its topics while the demo was loading.
  bridge.onAdvertise.emit();
  document.body.dataset.ready = "";
}

const identity = ({ demo, mode, namespace }: BridgeInfo) => `${demo} ${mode} ${namespace}`;
let shown: string | undefined;
bridge.onConnect.add((info) => {
  if (shown === undefined) start(info).catch((error: Error) => layout.state("page", error.message));
  else if (shown !== identity(info)) location.reload();
  shown ??= identity(info);
});
