import { type BufferGeometry, LatheGeometry, type Material, Mesh, Vector2 } from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";

/** Machined edges catch the light. Their radius grows more slowly than the part, and never eats a thin one. */
function edgeRadius(...sides: number[]): number {
  const thinnest = Math.min(...sides);
  return Math.min(0.22 * thinnest, 0.014 * Math.sqrt(thinnest));
}

export function softBox(x: number, y: number, z: number, radius = edgeRadius(x, y, z)): BufferGeometry {
  return new RoundedBoxGeometry(x, y, z, radius > 0.004 ? 2 : 1, radius);
}

/** Along y, as Three.js has its cylinders. */
export function softCylinder(radius: number, length: number): BufferGeometry {
  const [edge, end] = [0.6 * edgeRadius(2 * radius, length), length / 2];
  // The points close to each bevel keep the flat faces' normals flat.
  const half = [
    [0, end],
    [radius - 1.05 * edge, end],
    [radius - edge, end],
    [radius, end - edge],
    [radius, end - 1.05 * edge],
  ] as const;
  const profile = [...half.map(([r, y]) => new Vector2(r, -y)), ...half.map(([r, y]) => new Vector2(r, y)).reverse()];
  return new LatheGeometry(profile, radius < 0.004 ? 10 : radius < 0.03 ? 20 : 40);
}

/** A mesh that casts and takes shadows. */
export function solid<M extends Material>(geometry: BufferGeometry, material: M): Mesh<BufferGeometry, M> {
  const mesh = new Mesh(geometry, material);
  mesh.castShadow = !material.transparent;
  mesh.receiveShadow = true;
  return mesh;
}
