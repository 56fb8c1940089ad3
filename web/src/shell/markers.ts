import { BufferGeometry, Color, Group, type Mesh, type MeshStandardMaterial, Quaternion } from "three";
import { SphereGeometry, SRGBColorSpace, Vector3 } from "three";
import { mergeGeometries, toCreasedNormals } from "three/addons/utils/BufferGeometryUtils.js";

import { finish } from "./finishes";
import { History } from "./history";
import type { Meshes, Piece } from "./meshes";
import { type Marker, type MarkerArray, type Pose, seconds } from "./messages";
import { Signal } from "./signal";
import { softBox, softCylinder, solid } from "./solids";
import type { Stage } from "./stage";

export type MarkerMesh = Mesh<BufferGeometry, MeshStandardMaterial>;

const [DELETE, DELETE_ALL, MESH, TRIANGLE_LIST] = [2, 3, 10, 11];
const VISIBLE = { metres: 2e-5, radians: 2e-4 };
const UNIT_SOLIDS: Record<number, BufferGeometry | undefined> = {
  1: softBox(1, 1, 1, 0.035),
  2: new SphereGeometry(0.5, 32, 20),
  3: softCylinder(0.5, 1).rotateX(Math.PI / 2),
};

function triangles({ points }: Marker): BufferGeometry {
  const geometry = new BufferGeometry().setFromPoints(points.map((point) => new Vector3().copy(point)));
  geometry.computeVertexNormals();
  return geometry;
}

/** Faces that meet at a slight angle are shaded as one curve. Corners are matched to 0.01 units, so in millimetres. */
function smoothed(pieces: Piece[], { x, y, z }: Marker["scale"]): BufferGeometry {
  const whole = mergeGeometries(pieces.map(({ geometry }) => geometry)).scale(1e3 * x, 1e3 * y, 1e3 * z);
  return toCreasedNormals(whole, CREASE_RAD).scale(1e-3 / x, 1e-3 / y, 1e-3 / z);
}

const CREASE_RAD = 0.6;
const rotation = ({ orientation: { x, y, z, w } }: Pose) => new Quaternion(x, y, z, w).normalize();

/** The cubes, spheres, cylinders, meshes and triangle lists of a MarkerArray topic, moving on the delayed clock. */
export class Markers {
  readonly group = new Group();
  /** By the marker's `ns`, with "/id" added unless that is 0. Each mesh has that name, and a material of its own. */
  readonly meshes = new Map<string, MarkerMesh>();
  /** A chance to restyle a new mesh. Its geometry is shared and of unit size. */
  readonly onAdd = new Signal<{ mesh: MarkerMesh; marker: Marker }>();
  /** A mesh has its shape, which for one from a file is a while after it was added. */
  readonly onShape = new Signal();

  readonly #stage: Stage;
  readonly #files: Meshes;
  readonly #scenes = new History<Map<string, Marker>>(64);
  readonly #drawn = new Map<string, Marker>();

  constructor(stage: Stage, files: Meshes) {
    this.#stage = stage;
    this.#files = files;
    stage.scene.add(this.group);
    stage.onFrame.add((simS) => this.#show(simS));
  }

  /** The markers as last received, which is a little ahead of the picture. */
  get latest(): ReadonlyMap<string, Marker> {
    return this.#scenes.newest?.value ?? new Map();
  }

  /** Returns the message's time. */
  add({ markers }: MarkerArray, isWhole = false): number {
    const scene = new Map(isWhole ? [] : this.latest);
    for (const marker of markers) {
      const name = marker.id === 0 ? marker.ns : `${marker.ns}/${marker.id}`;
      if (marker.action === DELETE_ALL) scene.clear();
      else if (marker.action === DELETE) scene.delete(name);
      else if (marker.type in UNIT_SOLIDS || [MESH, TRIANGLE_LIST].includes(marker.type)) scene.set(name, marker);
    }
    const simS = seconds(markers.at(-1)?.header.stamp ?? { sec: 0, nanosec: 0 }) || (this.#scenes.newest?.time ?? 0);
    this.#scenes.add(simS, scene);
    return simS;
  }

  #show(simS: number): void {
    const span = this.#scenes.around(simS);
    if (!span) return;
    for (const [name, drawn] of this.#drawn) {
      const now = span.before.get(name);
      if (now?.type !== drawn.type || now.mesh_resource !== drawn.mesh_resource) this.#remove(name);
    }
    for (const [name, marker] of span.before) {
      const mesh = this.meshes.get(name) ?? this.#create(name, marker);
      this.#paint(mesh, marker);
      this.#place(mesh, marker, span.after.get(name) ?? marker, span.fraction);
    }
  }

  #create(name: string, marker: Marker): MarkerMesh {
    const mesh = solid(UNIT_SOLIDS[marker.type] ?? triangles(marker), finish("plastic", 0xffffff));
    mesh.name = name;
    this.meshes.set(name, mesh);
    this.group.add(mesh);
    this.#paint(mesh, marker);
    this.onAdd.emit({ mesh, marker });
    if (marker.type === MESH) void this.#fill(mesh, marker);
    else this.onShape.emit();
    return mesh;
  }

  async #fill(mesh: MarkerMesh, { mesh_resource: uri, scale }: Marker): Promise<void> {
    const pieces = await this.#files.load(uri);
    // A box of the marker's size stands in for a mesh that cannot be had.
    mesh.geometry = pieces?.length ? smoothed(pieces, scale) : UNIT_SOLIDS[1]!.clone();
    this.onShape.emit();
    this.#stage.invalidate();
  }

  #remove(name: string): void {
    const mesh = this.meshes.get(name)!;
    mesh.removeFromParent().material.dispose();
    if (!UNIT_SOLIDS[this.#drawn.get(name)!.type]) mesh.geometry.dispose();
    this.meshes.delete(name);
    this.#drawn.delete(name);
    this.#stage.invalidate();
  }

  #paint({ name, material }: MarkerMesh, marker: Marker): void {
    const { r, g, b, a } = marker.color;
    const old = this.#drawn.get(name)?.color;
    this.#drawn.set(name, marker);
    if (old?.r === r && old.g === g && old.b === b && old.a === a) return;
    material.setValues({ color: new Color().setRGB(r, g, b, SRGBColorSpace), opacity: a, transparent: a < 1 });
    material.needsUpdate = true;
    this.#stage.invalidate();
  }

  #place(mesh: MarkerMesh, from: Marker, to: Marker, fraction: number): void {
    const position = new Vector3().copy(from.pose.position).lerp(to.pose.position, fraction);
    const scale = new Vector3().copy(from.scale).lerp(to.scale, fraction);
    const turn = rotation(from.pose).slerp(rotation(to.pose), fraction);
    const shift = position.distanceTo(mesh.position) + scale.distanceTo(mesh.scale);
    if (shift < VISIBLE.metres && turn.angleTo(mesh.quaternion) < VISIBLE.radians) return;
    mesh.position.copy(position);
    mesh.scale.copy(scale);
    mesh.quaternion.copy(turn);
    this.#stage.invalidate();
  }
}
