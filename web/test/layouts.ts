import { expect, type Locator, type Page } from "@playwright/test";

export const PHONE = { width: 390, height: 664 };
const SIZES = [{ width: 1100, height: 700 }, { width: 740, height: 360 }, PHONE, { width: 360, height: 560 }];

const tabs = (page: Page) => page.getByRole("navigation", { name: "Panels" }).getByRole("button");

/** Click where it is drawn. Playwright's own click would first scroll to it, which a user cannot do with the page. */
async function clickInPlace(control: Locator): Promise<void> {
  const { x, y, width, height } = (await control.boundingBox())!;
  await control.page().mouse.click(x + width / 2, y + height / 2);
}

/** Show a tab's panels, and unfold one of them. */
export async function openTab(page: Page, name: string, panel?: string): Promise<void> {
  const tab = tabs(page).filter({ hasText: name });
  if ((await tab.getAttribute("aria-expanded")) === "false") await clickInPlace(tab);
  await expect(tab).toHaveAttribute("aria-expanded", "true");
  const folded = page.getByRole("region", { name: panel }).locator("> details:not([open]) > summary");
  if (panel && (await folded.count())) await folded.click();
}

/** One finger, down at the first point and up at the last. */
export async function swipe(page: Page, ...points: { x: number; y: number }[]): Promise<void> {
  const screen = await page.context().newCDPSession(page);
  for (const [index, point] of points.entries())
    await screen.send("Input.dispatchTouchEvent", { type: index ? "touchMove" : "touchStart", touchPoints: [point] });
  await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

/** Every control or result on show that is cut off, squeezed or covered, and that no scrolling brings into view. */
function outOfReach(): string[] {
  const parts = document.querySelectorAll<HTMLElement>(".chrome :is(button, input, select, .result), .overlay button");
  const isLost = (part: HTMLElement) => {
    const { left, right, top, bottom, width } = part.getBoundingClientRect();
    if (width === 0 || !part.checkVisibility({ visibilityProperty: true }) || part.closest(".arm-chips")) return false;
    if (part.matches("[type=range]") && width < 60) return true;
    const room = (part.closest(".card") ?? document.body).getBoundingClientRect();
    if (left < Math.max(room.left, 0) - 1 || right > Math.min(room.right, innerWidth) + 1) return true;
    if (part.closest(".sheet")) return room.bottom > innerHeight;
    return bottom > innerHeight || !part.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
  };
  return [...parts].filter(isLost).map((part) => part.ariaLabel ?? part.textContent);
}

/** From a laptop to a small phone, with each tab open: all is in reach, and the picture and the panel have room. */
export async function expectUsableAtEverySize(page: Page): Promise<void> {
  const [before, names] = [page.viewportSize()!, await tabs(page).allTextContents()];
  const chosen = await tabs(page).and(page.locator("[aria-pressed=true]")).textContent();
  for (const size of SIZES) {
    await page.setViewportSize(size);
    await expect(page.locator("body")).toHaveAttribute("data-layout", size.width < 400 ? "phone" : "wide");
    for (const name of ["", ...names]) {
      const where = `${name} at ${size.width} × ${size.height}`;
      if (name) await openTab(page, name);
      await expect.poll(() => page.evaluate(outOfReach), { message: where, timeout: 15_000 }).toEqual([]);
      const picture = await page.evaluate(() => window.robolab.layout.frame);
      expect(picture.width, where).toBeGreaterThan(0.6 * size.width);
      expect(picture.height, where).toBeGreaterThan(120);
      const sheet = await page.locator(".sheet").evaluate((it) => [it.clientHeight, it.scrollHeight] as const);
      expect(sheet[0], where).toBeGreaterThanOrEqual(Math.min(sheet[1], 160));
      for (const box of await page.getByRole("textbox", { name: "Command" }).all())
        expect((await box.boundingBox())!.width, where).toBeGreaterThan(190);
    }
  }
  await page.setViewportSize(before);
  await expect(page.locator("body")).toHaveAttribute("data-layout", before.width < 400 ? "phone" : "wide");
  await openTab(page, chosen!);
}
