import { type ColorRepresentation, MeshStandardMaterial } from "three";

// Roughness and metalness, by a word of the material's name.
const FINISHES: Record<string, [number, number] | undefined> = {
  ivory: [0.24, 0],
  ebony: [0.3, 0],
  lacquer: [0.07, 0],
  glass: [0.05, 0],
  shell: [0.3, 0],
  accent: [0.32, 0.25],
  paint: [0.36, 0.1],
  plastic: [0.42, 0],
  carbon: [0.4, 0.3],
  wood: [0.6, 0],
  rubber: [0.85, 0],
  matte: [0.9, 0],
  felt: [1, 0],
  chrome: [0.12, 1],
  steel: [0.3, 0.9],
  brass: [0.3, 0.85],
  aluminium: [0.4, 0.85],
};

let metalShare = 1;

/** With no environment to reflect, true metal would be black. */
export function dullMetals(): void {
  metalShare = 0.3;
}

/** A surface for a material name such as "steel" or "blue_paint". An unknown name gets plastic. */
export function finish(name: string, color: ColorRepresentation, opacity = 1): MeshStandardMaterial {
  const word = name.split(/[^a-z]+/).find((part) => Object.hasOwn(FINISHES, part)) ?? "plastic";
  const [roughness, metal] = FINISHES[word]!;
  const metalness = metal * metalShare;
  return new MeshStandardMaterial({ name, color, roughness, metalness, opacity, transparent: opacity < 1 });
}
