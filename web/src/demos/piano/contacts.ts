import { Box3, Color, MathUtils, Mesh, type MeshStandardMaterial, Vector3 } from "three";

import { h, History, readout, type Shell, toggle } from "../../shell";
import type { Contacts } from "./documents";
import { fingerOf, FINGERS, HAND_COLORS, isBlack, pitchName } from "./notation";

// A label has its natural size at this distance.
const LABEL_DISTANCE_M = 1.2;

type KeyMesh = Mesh<Mesh["geometry"], MeshStandardMaterial>;

/** Tints each held key in its hand's colour and pins the finger's number to it. Returns its switch and its list. */
export function contactOverlay({ bridge, layout, robot, stage }: Shell): HTMLElement[] {
  const history = new History<Contacts["contacts"]>();
  const tints = new Map<string, MeshStandardMaterial>();
  const held = readout("Held");
  held.element.classList.add("piano-held");
  let marks: { mesh: KeyMesh; plain: MeshStandardMaterial; label: HTMLElement; anchor: Vector3 }[] = [];
  let shown: Contacts["contacts"] | undefined;
  let enabled = true;

  const tint = (plain: MeshStandardMaterial, color: string) => {
    const name = `${plain.name} ${color}`;
    if (!tints.has(name)) {
      const material = plain.clone();
      material.setValues({ color: new Color(color).multiplyScalar(0.75), emissive: color, emissiveIntensity: 0.2 });
      tints.set(name, material);
    }
    return tints.get(name)!;
  };
  const mark = ({ pitch, link }: Contacts["contacts"][number]) => {
    const mesh = robot.model?.links[`key_${pitch}`]?.children.find((child) => child instanceof Mesh) as KeyMesh;
    if (!mesh) return [];
    const { hand, finger } = fingerOf(link);
    const label = h("span", { class: `piano-contact ${hand}`, "data-link": link }, `${finger || "?"}`);
    layout.overlay.append(label);
    const plain = mesh.material;
    mesh.material = tint(plain, HAND_COLORS[hand]);
    // At the key's far end, where no finger hides it and it hides no finger.
    const { min, max } = new Box3().setFromObject(mesh);
    return [{ mesh, plain, label, anchor: new Vector3(max.x, (min.y + max.y) / 2, isBlack(pitch) ? 0.03 : 0.016) }];
  };
  const describe = ({ pitch, link }: Contacts["contacts"][number]) => {
    const { hand, finger } = fingerOf(link);
    return `${pitchName(pitch)} ${finger ? `${hand} ${FINGERS[finger - 1]}` : link}`;
  };

  stage.onFrame.add((clockS) => {
    const contacts = enabled ? history.around(clockS)?.before : undefined;
    if (contacts === shown) return;
    shown = contacts;
    for (const { mesh, plain, label } of marks.reverse()) {
      mesh.material = plain;
      label.remove();
    }
    marks = contacts?.flatMap(mark) ?? [];
    held.set(contacts?.map(describe).join(", ") || "–");
    stage.invalidate();
  });
  stage.onDraw.add(() => {
    for (const { label, anchor } of marks) {
      const point = stage.project(anchor);
      label.hidden = !point;
      const scale = MathUtils.clamp(LABEL_DISTANCE_M / anchor.distanceTo(stage.cameras.camera.position), 0.5, 1.15);
      if (point) label.style.transform = `translate(${point.x}px, ${point.y}px) scale(${scale})`;
    }
  });
  robot.onLoad.add(() => (shown = []));
  bridge.subscribe<Contacts>("piano/contacts", ({ clock_s, contacts }) => history.add(clock_s, contacts));

  const overlay = toggle("Contact overlay", enabled, (on) => {
    enabled = on;
    held.element.hidden = !on;
  });
  layout.shortcut("c", "Contact overlay", () => overlay.element.click());
  return [overlay.element, held.element];
}
