import { type BufferGeometry, CatmullRomCurve3, ConeGeometry, Quaternion, TubeGeometry, Vector3 } from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

export type HandleMode = "move" | "turn";

/** One thing to drag. Lengths are in radii of the ring around the gripper, along the world's axes. */
export interface Grip {
  name: string;
  /** It slides along `axis`, glides in the plane across it, or turns about it. */
  motion: "slide" | "glide" | "turn";
  axis: Vector3;
  /** Its middle line, closely sampled. */
  path: Vector3[];
  geometry: BufferGeometry;
  /** The same, a little fatter, for an outline. */
  edge: BufferGeometry;
}

const [X, Y, Z] = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)];
const HEAD = { radius: 0.115, length: 0.27 };
const [TUBE, EDGE] = [0.032, 0.018];
const TILT_RAD = 0.15;
const OUTWARD = { far: X, near: X.clone().negate(), left: Y, right: Y.clone().negate() };

const sampled = (count: number, at: (share: number) => Vector3) =>
  Array.from({ length: count + 1 }, (_, index) => at(index / count));

function head(from: Vector3, to: Vector3, grown: number, weight: number): BufferGeometry {
  const length = HEAD.length + 3.6 * grown;
  return new ConeGeometry(HEAD.radius + 1.6 * grown, length, 16)
    .translate(0, length / 2 - grown, 0)
    .scale(weight, weight, weight)
    .applyQuaternion(new Quaternion().setFromUnitVectors(Y, to.clone().sub(from).normalize()))
    .translate(...to.toArray());
}

const arc = (middle: Vector3, axis: Vector3, halfRad: number, count: number) =>
  sampled(count, (share) => middle.clone().applyAxisAngle(axis, (2 * share - 1) * halfRad));
const line = (from: Vector3, to: Vector3) => sampled(6, (share) => from.clone().lerp(to, share));

/**
 * Everything stands on or outside the ring, and so clear of the gripper. The upright arrow is at y = `side`.
 * A `weight` below 1 makes lines and arrows finer, for the large ring of a wide gripper.
 */
export function gripsFor(side: 1 | -1, weight: number): Record<HandleMode, Grip[]> {
  const grip = (name: string, motion: Grip["motion"], axis: Vector3, path: Vector3[], heads: 0 | 1 | 2): Grip => {
    const ends = [[path.at(-2)!, path.at(-1)!] as const, [path[1]!, path[0]!] as const].slice(0, heads);
    const tips = ends.map(([from, to]) =>
      to
        .clone()
        .sub(from)
        .setLength(0.6 * weight * HEAD.length)
        .add(to),
    );
    const shape = (grown: number) =>
      mergeGeometries([
        new TubeGeometry(new CatmullRomCurve3(path), path.length - 1, weight * (TUBE + grown), 8),
        ...ends.map(([from, to]) => head(from, to, grown, weight)),
      ]);
    return { name, motion, axis, path: [...path, ...tips], geometry: shape(0), edge: shape(EDGE) };
  };
  const ways = Object.entries(OUTWARD);
  const circle = arc(X, Z, Math.PI, 96);
  const beyond = (out: Vector3, by: number) => out.clone().multiplyScalar(1 + weight * by);
  const upright = (z: number) => beyond(new Vector3(0, side, 0), 0.08).setZ(weight * z);
  return {
    move: [
      grip("ring", "glide", Z, circle, 0),
      ...ways.map(([name, out]) => grip(name, "slide", out, line(out, beyond(out, 0.2)), 1)),
      grip("upright", "slide", Z, line(upright(0.62), upright(1.2)), 2),
    ],
    turn: [
      grip("ring", "turn", Z, circle, 0),
      ...ways.map(([name, out]) => {
        const axis = out.clone().cross(Z);
        return grip(name, "turn", axis, arc(beyond(out, 0.25), axis, weight * TILT_RAD, 8), 2);
      }),
    ],
  };
}
