import { expect, type Page } from "@playwright/test";
import type { Mesh, Vector3, Vector3Tuple } from "three";

import { readout } from "./harness";

export const position = async (page: Page, arm = "Right") =>
  (await readout(page, `${arm} position`).textContent())!.split(",").map(parseFloat);

/** Take a handle such as "left_move_ring" with the mouse, and drag it over this many metres of the world. */
export async function dragHandle(page: Page, name: string, byM: Vector3Tuple): Promise<void> {
  const shown = (named: string) => window.robolab.stage.scene.getObjectByName(named)?.visible;
  await expect.poll(() => page.evaluate(shown, name)).toBe(true);
  const [from, to] = await page.evaluate(
    async ([named, [x, y, z]]) => {
      const { stage } = window.robolab;
      // Where it is on the next frame, which may be a while after the readouts have settled.
      stage.invalidate();
      await new Promise((drawn) => stage.onDraw.add(() => drawn(null)));
      const handle = stage.scene.getObjectByName(named) as Mesh;
      const point = handle.position.clone();
      handle.geometry.computeBoundingBox();
      // A ring's middle is empty: take it between two arrows, on the near side.
      if (named.endsWith("ring")) point.set(-Math.SQRT1_2, Math.SQRT1_2, 0);
      else handle.geometry.boundingBox!.getCenter(point);
      handle.localToWorld(point);
      return [stage.project(point)!, stage.project(point.add({ x, y, z }))!] as const;
    },
    [name, byM] as const,
  );
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y, { steps: 3 });
  await page.mouse.up();
}

/** How much farther from the tool's axis the nearest handle on show is than the gripper's widest part, in metres. */
export function nearestHandleToGripper(page: Page, side: string): Promise<number> {
  return page.evaluate((arm) => {
    const { stage, robot } = window.robolab;
    const tool = robot.model!.links[`${arm}_tool`]!;
    const radiiM = (mesh: Mesh, toTool: (point: Vector3) => Vector3) => {
      const places = mesh.geometry.getAttribute("position");
      return Array.from({ length: places.count }, (_, index) => {
        const { x, y } = toTool(mesh.position.clone().fromBufferAttribute(places, index));
        return Math.hypot(x, y);
      });
    };
    const partsOf = (name: string) => stage.scene.getObjectByName(name)!.children as Mesh[];
    const gripper: number[] = [];
    tool.parent!.parent!.traverse((part) => {
      if ((part as Mesh).isMesh)
        gripper.push(
          radiiM(part as Mesh, (point) => tool.worldToLocal(part.localToWorld(point))).reduce((a, b) => Math.max(a, b)),
        );
    });
    const handles = partsOf(`${arm}_handles`)
      .filter(({ visible }) => visible)
      .flatMap((mesh) => radiiM(mesh, (point) => tool.worldToLocal(mesh.localToWorld(point))));
    if (handles.length === 0 || gripper.length === 0) throw new Error("No handle, or no gripper, is drawn.");
    return Math.min(...handles) - Math.max(...gripper);
  }, side);
}
