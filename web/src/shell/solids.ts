import { BufferGeometry, Float32BufferAttribute, LatheGeometry, type Material, Mesh, Vector2, Vector3 } from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";

/** Machined edges catch the light. Their radius grows more slowly than the part, and never eats a thin one. */
function edgeRadius(...sides: number[]): number {
  const thinnest = Math.min(...sides);
  return Math.min(0.22 * thinnest, 0.014 * Math.sqrt(thinnest));
}

export function softBox(x: number, y: number, z: number, radius = edgeRadius(x, y, z)): BufferGeometry {
  return new RoundedBoxGeometry(x, y, z, radius > 0.004 ? 2 : 1, radius);
}

/** A box whose bevels are shaded as if round, in 24 vertices: a robot has hundreds. It takes no texture. */
export function bevelledBox(x: number, y: number, z: number): BufferGeometry {
  const edge = edgeRadius(x, y, z);
  const [points, normals]: [Vector3[], number[]] = [[], []];
  // Vertex 3c + a is corner c's on the face across axis a. Bit a of c says on which side of that axis c is.
  for (let corner = 0; corner < 8; corner++) {
    for (let face = 0; face < 3; face++) {
      const side = (axis: number) => ((corner >> axis) & 1 ? 1 : -1);
      points.push(new Vector3(...[x, y, z].map((size, axis) => side(axis) * (size / 2 - (axis === face ? 0 : edge)))));
      normals.push(...[0, 1, 2].map((axis) => (axis === face ? side(axis) : 0)));
    }
  }
  const indices: number[] = [];
  const triangle = (a: number, b: number, c: number) => {
    const outward = points[a]!.dot(points[b]!.clone().cross(points[c]!)) > 0;
    indices.push(a, outward ? b : c, outward ? c : b);
  };
  const quad = (a: number, b: number, c: number, d: number) => [triangle(a, b, c), triangle(a, c, d)];
  for (let corner = 0; corner < 8; corner++) {
    triangle(3 * corner, 3 * corner + 1, 3 * corner + 2);
    for (let axis = 0; axis < 3; axis++) {
      const [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
      const at = (bits: number, face: number) => 3 * (corner | bits) + face;
      const [alongU, alongV, along] = [1 << u, 1 << v, 1 << axis];
      if (!(corner & along)) quad(at(0, u), at(0, v), at(along, v), at(along, u));
      if (!(corner & (alongU | alongV)))
        quad(at(0, axis), at(alongU, axis), at(alongU | alongV, axis), at(alongV, axis));
    }
  }
  const geometry = new BufferGeometry().setFromPoints(points).setIndex(indices);
  return geometry.setAttribute("normal", new Float32BufferAttribute(normals, 3));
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
