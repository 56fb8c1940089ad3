import { BoxGeometry, type BufferGeometry, CylinderGeometry, ExtrudeGeometry, Group, Path, Shape } from "three";
import { ShapeGeometry, Vector2 } from "three";
import { mergeGeometries, toCreasedNormals } from "three/addons/utils/BufferGeometryUtils.js";

import { finish, softBox, solid } from "../../shell";

// The outline of the URDF's plain body (models/piano_case.py), which this rim just covers.
const FRONT_X_M = 0.3;
const SHOULDER = { xM: 0.62, radiusM: 0.45 };
const TAIL = { xM: 1.55, share: 0.55 };
const [BOTTOM_Z_M, DECK_Z_M, TOP_Z_M] = [-0.072, 0.086, 0.125];
const LID_RAD = 0.62;
const STRINGS = 110;

/** The case seen from above, grown or shrunk by `outM`. */
function outline(halfM: number, outM: number, frontXM = FRONT_X_M - outM): Vector2[] {
  const tailM = TAIL.share * halfM;
  const [centreY, radiusM, turn] = [SHOULDER.radiusM - halfM, SHOULDER.radiusM + outM, -0.5];
  const join = new Vector2(SHOULDER.xM + radiusM * Math.cos(turn), centreY + radiusM * Math.sin(turn));
  const waistY = halfM - 2 * tailM - outM;
  return new Path()
    .moveTo(frontXM, halfM + outM)
    .lineTo(TAIL.xM - 0.01, halfM + outM)
    .absarc(TAIL.xM, halfM - tailM, tailM + outM, Math.PI / 2, -Math.PI / 2, true)
    .bezierCurveTo(1.25, waistY, join.x - 0.25 * Math.sin(turn), join.y + 0.25 * Math.cos(turn), join.x, join.y)
    .absarc(SHOULDER.xM, centreY, radiusM, turn, -Math.PI / 2, true)
    .lineTo(frontXM, -halfM - outM)
    .getPoints(14);
}

function slab(outer: Vector2[], hole: Vector2[] | undefined, fromZM: number, toZM: number): BufferGeometry {
  const shape = new Shape(outer);
  if (hole) shape.holes.push(new Path(hole));
  const bevelM = 0.002;
  const options = { depth: toZM - fromZM - 2 * bevelM, bevelSize: bevelM, bevelThickness: bevelM, bevelSegments: 1 };
  // The smoothing merges points within a hundredth of a unit, so it is given millimetres.
  const geometry = new ExtrudeGeometry(shape, options).translate(0, 0, fromZM + bevelM).scale(1e3, 1e3, 1e3);
  return toCreasedNormals(geometry, 0.35).scale(1e-3, 1e-3, 1e-3);
}

/** How far from the player an outline reaches at one place across the keyboard. */
function reach(points: Vector2[], yM: number): number {
  return points.slice(1).reduce((farthestM, to, index) => {
    const from = points[index]!;
    const share = (yM - from.y) / (to.y - from.y);
    return share >= 0 && share <= 1 ? Math.max(farthestM, from.x + share * (to.x - from.x)) : farthestM;
  }, FRONT_X_M);
}

function harp(halfM: number): Group {
  const [edge, opening] = [outline(halfM, -0.02), outline(halfM, -0.085, FRONT_X_M + 0.13)];
  const span = (yM: number, points: Vector2[]) => [FRONT_X_M + 0.05, reach(points, yM)] as const;
  const bars = [-0.55, -0.12, 0.42].map((share) => {
    const [fromM, toM] = span(share * halfM, edge);
    return softBox(toM - fromM - 0.03, 0.02, 0.026).translate((fromM + toM) / 2, share * halfM, DECK_Z_M + 0.018);
  });
  const hitches = outline(halfM, -0.06);
  const wires: BufferGeometry[][] = [[], []];
  const dampers: BufferGeometry[] = [];
  for (let index = 0; index < STRINGS; index++) {
    const yM = (halfM - 0.1) * (1 - (2 * index) / (STRINGS - 1));
    const [[fromM, toM], bass] = [span(yM, hitches), index < 0.27 * STRINGS];
    const thickM = bass ? 0.0036 : 0.002;
    const pinXM = fromM + 0.022 * (index % 3);
    wires[bass ? 0 : 1]!.push(
      new BoxGeometry(toM - pinXM, thickM, thickM).translate((pinXM + toM) / 2, yM, DECK_Z_M + 0.014),
    );
    wires[1]!.push(
      new CylinderGeometry(0.003, 0.003, 0.02, 6).rotateX(Math.PI / 2).translate(pinXM, yM, DECK_Z_M + 0.014),
    );
    if (index < 0.8 * STRINGS) dampers.push(new BoxGeometry(0.04, 0.0085, 0.012).translate(0.5, yM, DECK_Z_M + 0.022));
  }
  const plate = mergeGeometries([slab(edge, opening, DECK_Z_M, DECK_Z_M + 0.01), ...bars]);
  const strings = [
    solid(mergeGeometries(wires[0]!), finish("brass", 0xb87345)),
    solid(mergeGeometries(wires[1]!), finish("steel", 0xc9ccd2)),
  ];
  for (const mesh of strings) mesh.castShadow = false;
  return new Group().add(
    solid(new ShapeGeometry(new Shape(edge)).translate(0, 0, DECK_Z_M), finish("wood", 0x6b4c2c)),
    solid(plate, finish("aluminium", 0xb98f45)),
    solid(mergeGeometries(dampers), finish("ebony", 0x0a0a0b)),
    ...strings,
  );
}

/** A rim, a raised lid, a plate and strings. They are scenery: nothing here moves or sounds. */
export function grandScenery(halfM: number): Group {
  const lacquer = finish("lacquer", 0x050506);
  const rim = solid(slab(outline(halfM, 0.002), outline(halfM, -0.024), BOTTOM_Z_M, TOP_Z_M), lacquer);
  const lid = solid(slab(outline(halfM, 0.006, 0.55), undefined, 0, 0.02).translate(0, -halfM, 0), lacquer);
  lid.position.set(0, halfM, TOP_Z_M);
  lid.rotation.x = -LID_RAD;
  // It would put the strings in the dark.
  lid.castShadow = false;
  const [footY, propM] = [0.014 - halfM, (2 * halfM - 0.014) * Math.sin(LID_RAD)];
  const prop = solid(softBox(0.022, 0.014, propM).translate(0, 0, propM / 2), lacquer);
  prop.position.set(SHOULDER.xM, footY, TOP_Z_M);
  prop.rotation.x = -LID_RAD;
  const desk = solid(softBox(0.15, 2 * halfM + 0.006, 0.008), lacquer);
  desk.position.set(FRONT_X_M - 0.075, 0, DECK_Z_M);
  return new Group().add(rim, desk, lid, prop, harp(halfM));
}
