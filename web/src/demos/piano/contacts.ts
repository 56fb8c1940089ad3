import { Color, MathUtils, Mesh, type MeshStandardMaterial, type Object3D, Vector3 } from "three";

import type { KeyContacts } from "../../documents.gen";
import { h, History, readout, type Shell, toggle } from "../../shell";
import { fingerOf, FINGERS, HAND_COLORS, pitchName } from "./notation";
import type { Recital } from "./recital";

// A label is as wide as a finger, so that it hides no other, as far as it can still be read.
const LABEL = { widthM: 0.014, cssPx: 18, leastPx: 11, mostPx: 24 };

type KeyMesh = Mesh<Mesh["geometry"], MeshStandardMaterial>;

/** Tints each held key in its hand's colour and pins its number to the finger. Returns its switch and its list. */
export function contactOverlay({ bridge, layout, robot, stage }: Shell, recital: Recital): HTMLElement[] {
  const history = new History<KeyContacts>();
  const tints = new Map<string, MeshStandardMaterial>();
  const held = readout("Held");
  held.element.classList.add("piano-held");
  let marks: { mesh: KeyMesh; plain: MeshStandardMaterial; label: HTMLElement; knuckle: Object3D }[] = [];
  let shown: KeyContacts["contacts"] | undefined;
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
  const mark = ({ pitch, link }: KeyContacts["contacts"][number]) => {
    const mesh = robot.model?.links[`key_${pitch}`]?.children.find((child) => child instanceof Mesh) as KeyMesh;
    if (!mesh) return [];
    const { hand, finger } = fingerOf(link);
    const label = h("span", { class: `piano-contact ${hand}`, "data-link": link }, `${finger || "?"}`);
    layout.overlay.append(label);
    const plain = mesh.material;
    mesh.material = tint(plain, HAND_COLORS[hand]);
    // On the finger's last joint, where it hides neither the pad nor the key.
    const { links } = robot.model!;
    return [{ mesh, plain, label, knuckle: links[link.replace(/_tip$/, "_distal")] ?? mesh }];
  };
  const describe = ({ pitch, link }: KeyContacts["contacts"][number]) => {
    const { hand, finger } = fingerOf(link);
    return `${pitchName(pitch)} ${finger ? `${hand} ${FINGERS[finger - 1]}` : link}`;
  };

  stage.onFrame.add((clockS) => {
    const latest = enabled ? history.around(clockS)?.before : undefined;
    const contacts = latest && !recital.isLeftBehind(latest.clock_s) ? latest.contacts : undefined;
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
    const placed: { x: number; y: number }[] = [];
    for (const { label, knuckle } of marks) {
      const anchor = knuckle.getWorldPosition(new Vector3());
      const point = stage.project(anchor);
      label.hidden = !point;
      if (!point) continue;
      const { position, fov } = stage.cameras.camera;
      const pxPerM = innerHeight / (2 * anchor.distanceTo(position) * Math.tan(MathUtils.degToRad(fov / 2)));
      const scale = MathUtils.clamp(LABEL.widthM * pxPerM, LABEL.leastPx, LABEL.mostPx) / LABEL.cssPx;
      // From far off, a chord's fingers are closer together than their digits are wide.
      const widthPx = scale * LABEL.cssPx;
      while (placed.some(({ x, y }) => Math.hypot(x - point.x, y - point.y) < widthPx)) point.y -= 2;
      placed.push(point);
      label.style.transform = `translate(${point.x}px, ${point.y}px) scale(${scale})`;
    }
  });
  robot.onLoad.add(() => (shown = []));
  bridge.subscribe<KeyContacts>("piano/contacts", (latest) => history.add(latest.clock_s, latest));

  const overlay = toggle("Contact overlay", enabled, (on) => {
    enabled = on;
    held.element.hidden = !on;
  });
  layout.shortcut("c", "Contact overlay", () => overlay.element.click());
  return [overlay.element, held.element];
}
