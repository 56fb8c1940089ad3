import {
  BackSide,
  CanvasTexture,
  CircleGeometry,
  Color,
  DirectionalLight,
  DoubleSide,
  HemisphereLight,
  Mesh,
  MeshBasicMaterial,
  MeshStandardMaterial,
  PlaneGeometry,
  PMREMGenerator,
  Scene,
  SphereGeometry,
  type Texture,
  Vector3,
  type Vector3Tuple,
  type WebGLRenderer,
} from "three";

export const BACKDROP = 0x0b0d11;

// Direction from the subject, size, colour and brightness of each soft box. They are what polished things reflect.
const SOFT_BOXES: readonly [Vector3Tuple, [number, number], number, number][] = [
  [[-1, 0.5, 6], [2.2, 7], 0xfff8f0, 3.2],
  [[-5, -4, 2.5], [3.5, 2.5], 0xfff4e8, 2.6],
  [[4, -5, -0.5], [4, 2], 0xffffff, 1.5],
  [[2.5, 6, 3], [1.4, 4], 0xe4edff, 4],
  [[6, -2.5, 3], [6, 0.9], 0xffffff, 4],
];

/** The light of a photographer's studio, as an environment map. */
export function studioEnvironment(renderer: WebGLRenderer): Texture {
  const room = new Scene();
  room.add(new Mesh(new SphereGeometry(12, 16, 8), new MeshBasicMaterial({ color: 0x4c4e54, side: BackSide })));
  for (const [position, [width, height], tint, brightness] of SOFT_BOXES) {
    const color = new Color(tint).multiplyScalar(brightness);
    const box = new Mesh(new PlaneGeometry(width, height), new MeshBasicMaterial({ color, side: DoubleSide }));
    box.position.set(...position);
    box.up.set(0, 0, 1);
    box.lookAt(0, 0, 0);
    room.add(box);
  }
  const generator = new PMREMGenerator(renderer);
  const { texture } = generator.fromScene(room);
  generator.dispose();
  return texture;
}

/** A cheap stand-in for that environment. */
export function skyLight(): HemisphereLight {
  const light = new HemisphereLight(0xffffff, 0x55565c, 1.5);
  light.position.set(-0.4, -0.4, 1);
  return light;
}

/** The one light that casts shadows. They are sharpest when it is aimed at no more than the action. */
export class KeyLight extends DirectionalLight {
  constructor() {
    super(0xfff3e4, 2.5);
    this.shadow.camera.up.set(0, 0, 1);
    this.shadow.intensity = 0.95;
    this.aim([0, 0, 0], 3);
  }

  aim(centre: Vector3Tuple, radiusM: number, from: Vector3Tuple = [-0.35, 0.5, 1]): void {
    this.target.position.set(...centre);
    this.target.updateMatrixWorld();
    this.position.copy(new Vector3(...from).setLength(3 * radiusM).add(this.target.position));
    const [near, far] = [radiusM, 6 * radiusM];
    Object.assign(this.shadow.camera, { left: -radiusM, right: radiusM, top: radiusM, bottom: -radiusM, near, far });
    this.shadow.camera.updateProjectionMatrix();
    this.setMapSize(this.castShadow ? this.shadow.mapSize.x : 0);
  }

  setMapSize(size: number): void {
    this.castShadow = size > 0;
    if (size === 0) return;
    if (size !== this.shadow.mapSize.x) {
      this.shadow.map?.dispose();
      this.shadow.map = null;
    }
    this.shadow.mapSize.set(size, size);
    this.shadow.radius = Math.max(1.5, size / 700);
    this.shadow.normalBias = ((1 + this.shadow.radius) * this.shadow.camera.right * 1.2) / size;
  }
}

/** A floor that takes shadows and fades into the backdrop. */
export function fadingFloor(radiusM: number, color = 0x20242c): Mesh {
  const canvas = Object.assign(document.createElement("canvas"), { width: 256, height: 256 });
  const context = canvas.getContext("2d")!;
  const fade = context.createRadialGradient(128, 128, 0, 128, 128, 128);
  for (let step = 0; step <= 16; step++) {
    const level = 255 * Math.cos((Math.PI * step) / 32) ** 2;
    fade.addColorStop(step / 16, `rgb(${level} ${level} ${level})`);
  }
  context.fillStyle = fade;
  context.fillRect(0, 0, 256, 256);
  const alphaMap = new CanvasTexture(canvas);
  const material = new MeshStandardMaterial({ color, roughness: 0.9, alphaMap, transparent: true, depthWrite: false });
  material.dithering = true;
  const floor = new Mesh(new CircleGeometry(radiusM, 48), material);
  floor.receiveShadow = true;
  floor.renderOrder = -1;
  return floor;
}
