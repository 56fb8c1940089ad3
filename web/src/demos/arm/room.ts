import { BackSide, BoxGeometry, CanvasTexture, GridHelper, Mesh, MeshBasicMaterial, RingGeometry } from "three";
import { SRGBColorSpace, Vector3 } from "three";

import { finish, h, type Shell } from "../../shell";

// These draw the room and mark the floor. Physics has its own walls, and the planner its own reach.
const ROOM = { sideM: 7, heightM: 2.8 };
const REACH_M = { nearest: 1.06, farthest: 1.62 };
const LABEL_RISE = new Vector3(0, 0, 0.14);

/** Planks in a frame, in shades that the marker's own colour tints. */
function planks(): CanvasTexture {
  const canvas = h("canvas", { width: 128, height: 128 });
  const pen = canvas.getContext("2d")!;
  ["#e6e6e6", "#d6d6d6", "#eeeeee", "#dcdcdc"].forEach((shade, index) => {
    pen.fillStyle = shade;
    pen.fillRect(0, 14 + 25 * index, 128, 24);
    pen.fillStyle = "#8c8c8c";
    pen.fillRect(0, 38 + 25 * index, 128, 1);
  });
  for (const [shade, width] of [["#808080", 31] as const, ["#ffffff", 28] as const]) {
    pen.strokeStyle = shade;
    pen.lineWidth = width;
    pen.strokeRect(0, 0, 128, 128);
  }
  return Object.assign(new CanvasTexture(canvas), { colorSpace: SRGBColorSpace, anisotropy: 4 });
}

/** Walls that never hide the arm, the ring of floor that it can reach, and a number on each crate. */
export function addRoom({ stage, markers, layout }: Shell): void {
  const walls = new Mesh(new BoxGeometry(ROOM.sideM, ROOM.sideM, ROOM.heightM + 0.02), finish("matte", 0x353b46));
  walls.material.side = BackSide;
  walls.position.z = ROOM.heightM / 2 - 0.01;
  const grid = new GridHelper(ROOM.sideM, 2 * ROOM.sideM, 0x565d69, 0x565d69).rotateX(Math.PI / 2);
  const paint = new MeshBasicMaterial({ color: 0x6cb8ff, transparent: true, opacity: 0.08, depthWrite: false });
  const ring = new Mesh(new RingGeometry(REACH_M.nearest, REACH_M.farthest, 96), paint);
  grid.position.z = ring.position.z = 0.002;
  stage.scene.add(walls, grid, ring);
  stage.light.aim([0, 0, 0.4], 2.6, [0.5, 0.35, 1]);

  const [wood, box] = [planks(), new BoxGeometry()];
  const labels = new Map<string, HTMLElement>();
  markers.onAdd.add(({ mesh }) => {
    mesh.geometry = box;
    mesh.material.setValues({ map: wood, roughness: 0.7 });
    if (labels.has(mesh.name)) return;
    labels.set(mesh.name, h("span", { class: "arm-label" }, mesh.name.replace("crate_", "")));
    layout.overlay.append(labels.get(mesh.name)!);
  });
  stage.onDraw.add(() => {
    const centres = [...markers.meshes.values()].map(({ position }) => position);
    for (const [name, label] of labels) {
      const centre = markers.meshes.get(name)?.position;
      const top = centre?.clone().add(LABEL_RISE);
      const covered = top && centres.some((other) => other !== centre && other.distanceTo(top) < 0.16);
      // A covered crate wears its number on the side that faces the camera.
      const towards = centre && stage.cameras.camera.position.clone().sub(centre).setZ(0).setLength(0.14).add(centre);
      const at = top && stage.project(covered ? towards! : top);
      label.hidden = !at;
      if (at) label.style.transform = `translate(${at.x}px, ${at.y}px) translate(-50%, -50%)`;
    }
  });
}
