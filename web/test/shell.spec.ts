import { readFile } from "node:fs/promises";

import { expect, type Locator, type Page } from "@playwright/test";

import { readout } from "./harness";
import { expectUsableAtEverySize, openTab, PHONE, swipe } from "./layouts";
import { type StandIn, test } from "./stand-in";

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const POSE = { position: { x: 0, y: 0.2, z: 1 }, orientation: { x: 1, y: 0, z: 0, w: 0 } };

/** Whatever the page had sent before this has arrived, since a socket keeps its order. */
async function flushed(page: Page, bridge: StandIn): Promise<string[]> {
  await page.evaluate(() => window.robolab.bridge.setParameter("flush", true));
  await expect.poll(() => bridge.values("/flush").length).toBe(1);
  return [...new Set(bridge.heard.splice(0).map(({ name }) => name))].filter((name) => name !== "/flush");
}

for (const [demo, jog] of [
  ["teleop", "/left/target_pose"],
  ["arm", "/arm/jog"],
] as const) {
  test(`${demo}: no key gets past the dialog, and Esc stops only once it is closed`, async ({ page, standIn }) => {
    const bridge = await standIn({ demo }, ["/stop", "/teleop/clutch", "/arms/home"]);
    bridge.publish("/left/pose", { pose: POSE });
    await expect.poll(() => page.keyboard.press("w").then(() => bridge.values(jog).length)).toBeGreaterThan(0);

    await page.keyboard.down("w");
    await page.keyboard.press("?");
    await expect(page.getByRole("dialog")).toBeVisible();
    await page.waitForTimeout(100);
    await flushed(page, bridge);
    await page.getByRole("heading", { name: "Keyboard shortcuts" }).click();
    for (const key of ["a", "g", "h", " "]) await page.keyboard.press(key, { delay: 60 });
    // Held, so that it repeats after the dialog has gone.
    await page.keyboard.down("Escape");
    await page.keyboard.down("Escape");
    await page.keyboard.up("Escape");
    await expect(page.getByRole("dialog")).toBeHidden();
    expect(await flushed(page, bridge)).toEqual([]);
    await page.keyboard.up("w");

    await openTab(page, "Command");
    const box = page.getByRole("textbox", { name: "Command" });
    await box.click();
    await page.keyboard.press("Escape");
    expect(await flushed(page, bridge)).toContain("/stop");
    await expect(box).not.toBeFocused();

    await page.keyboard.down("w");
    await expect.poll(() => bridge.values(jog).length).toBeGreaterThan(1);
    await button(page, "Stop").click();
    await flushed(page, bridge);
    await page.waitForTimeout(200);
    expect(await flushed(page, bridge), "Stop ends what a held key was doing").toEqual([]);
    await page.keyboard.up("w");
    await expectUsableAtEverySize(page);
  });
}

test("after a click Space is the demo's, and after Tab it is the button's", async ({ page, standIn }) => {
  const bridge = await standIn({ demo: "teleop" }, ["/teleop/clutch", "/arms/home"]);
  const clicked = [
    button(page, "Home"),
    button(page, "Turn"),
    page.getByText("With your hands"),
    page.getByText("Clutch:"),
  ];
  for (const control of clicked) {
    await control.click();
    await flushed(page, bridge);
    await page.keyboard.press(" ");
    expect(await flushed(page, bridge)).toEqual(["/teleop/clutch"]);
  }
  await button(page, "Keyboard shortcuts").click();
  await button(page, "Close").click();
  await page.keyboard.press(" ");
  expect(await flushed(page, bridge)).toEqual(["/teleop/clutch"]);

  await button(page, "Record").focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press(" ");
  expect(await flushed(page, bridge)).toEqual(["/arms/home"]);
});

test.describe("under a finger", () => {
  test.use({ viewport: PHONE, hasTouch: true, isMobile: true });
  const middle = async (control: Locator) => {
    const { x, y, width, height } = (await control.boundingBox())!;
    return { x: x + width / 2, y: y + height / 2 };
  };

  test("a swipe over a slider scrolls its panel, and only a slide or a tap moves it", async ({ page, standIn }) => {
    const bridge = await standIn({ demo: "piano" });
    await openTab(page, "Music");
    const tempo = page.getByRole("slider", { name: "Tempo" });
    const at = await middle(tempo);
    await swipe(page, ...[0, 1, 2, 3, 4].map((step) => ({ x: at.x + 100 + 3 * step, y: at.y - 12 * step })));
    await expect.poll(async () => (await middle(tempo)).y).toBeLessThan(at.y - 10);
    expect(await flushed(page, bridge)).toEqual([]);
    await expect(tempo).toHaveValue("0");

    await expect.poll(async () => at.y === (at.y = (await middle(tempo)).y)).toBe(true);
    await swipe(page, ...[0, 20, 40, 80].map((byPx) => ({ x: at.x + byPx, y: at.y })));
    await expect.poll(() => bridge.values("/piano_planner.tempo")).toEqual([expect.closeTo(2, 0)]);
    await page.touchscreen.tap(at.x - 80, at.y);
    await expect.poll(() => bridge.values("/piano_planner.tempo").slice(1)).toEqual([expect.closeTo(0.5, 0.5)]);
  });

  test("the computer's own camera and microphone are shown in any tab, and a tap stops each", async ({
    page,
    standIn,
  }) => {
    const bridge = await standIn({ demo: "teleop" });
    for (const topic of ["/hands/status", "/voice/status"])
      bridge.publish(topic, { state: "off", message: "", own_device: true });
    await expect(button(page, "Microphone on · Stop")).toBeVisible();
    await expectUsableAtEverySize(page);
    for (const device of ["Camera", "Microphone"]) await button(page, `${device} on · Stop`).tap();
    expect(await flushed(page, bridge)).toEqual(["/camera/turn_off", "/microphone/turn_off"]);
  });

  test("a second finger on Stop ends the jog that the first one holds", async ({ page, standIn }) => {
    const bridge = await standIn({ demo: "arm" }, ["/stop"]);
    await openTab(page, "Joints");
    const screen = await page.context().newCDPSession(page);
    const touchPoints = [];
    for (const name of ["Base left", "Stop"]) {
      touchPoints.push({ ...(await middle(button(page, name))), id: touchPoints.length });
      await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints });
      await expect.poll(() => bridge.values(name === "Stop" ? "/stop" : "/arm/jog").length).toBeGreaterThan(0);
    }
    await page.waitForTimeout(200);
    expect(bridge.values("/arm/jog").at(-1)).toEqual({ name: [], velocity: [] });
  });
});

test("a deliberate restart names no node, and a crash does", async ({ page, standIn }) => {
  const bridge = await standIn({ demo: "crane" });
  bridge.publish("/robot_description", { data: CRANE });
  const say = async (status: object, text: string) => {
    bridge.publish("/bridge/status", { starting: [], down: [], ...status });
    await expect(page.getByRole("alert")).toHaveText(text);
  };
  await say({ starting: ["motor_controller"] }, "Getting the robot ready…");
  await say({ down: ["motor_controller"] }, "The node motor_controller is down.");
  await say({ starting: ["motor_controller"] }, "Starting motor_controller…");
});

test.describe("a replay on a phone", () => {
  test.use({ viewport: PHONE, hasTouch: true });
  const status = (position_s: number, more = {}) => ({
    position_s,
    duration_s: 100,
    paused: false,
    finished: false,
    ...more,
  });

  test("its slider stays under a finger while it plays, and seeks there", async ({ page, standIn }) => {
    const bridge = await standIn({ demo: "crane", mode: "replay" });
    const slider = page.getByRole("slider", { name: "Recording" });
    bridge.publish("/replay/status", status(10));
    await expect(slider).toHaveValue("0.1");
    const { x, y, width, height } = (await slider.boundingBox())!;
    const screen = await page.context().newCDPSession(page);
    const touch = (type: "touchStart" | "touchMove" | "touchEnd", ...shares: number[]) =>
      screen.send("Input.dispatchTouchEvent", {
        type,
        touchPoints: shares.map((share) => ({ x: x + 10 + share * (width - 20), y: y + height / 2 })),
      });
    await touch("touchStart", 0.1);
    for (const share of [0.3, 0.5, 0.7]) await touch("touchMove", share);
    // Its own words change with the same message, which shows that the message has come.
    bridge.publish("/replay/status", status(11, { paused: true }));
    await expect(readout(page, "Replay")).toHaveText("Paused");
    await touch("touchEnd");
    await expect.poll(() => bridge.values("/replay.position_s")).toEqual([expect.closeTo(70, -0.5)]);

    bridge.publish("/replay/status", status(100, { finished: true }));
    await expect(slider).toHaveValue("1");
    await button(page, "Play").tap();
    await expect.poll(() => bridge.values("/replay.position_s").at(-1)).toBe(0);
  });

  for (const demo of ["piano", "teleop"])
    test(`${demo}: its controls leave the tabs in reach`, async ({ page, standIn }) => {
      await standIn({ demo, mode: "replay" });
      await expectUsableAtEverySize(page);
    });

  test("a visitor sees how far it is, and no control", async ({ page, standIn }) => {
    const bridge = await standIn({ demo: "crane", mode: "replay", access: "view" });
    bridge.publish("/replay/status", status(65, { paused: true }));
    const panel = page.getByRole("region", { name: "Replay" });
    await expect(panel).toHaveText("Paused1:05 / 1:40");
    await expect(panel.locator("button, input")).toHaveCount(0);
  });
});

const CRANE = `<robot name="crane">
  <link name="base"><visual><geometry><box size="2 2 0.4"/></geometry><material name="red"><color rgba="1 0 0 1"/></material></visual></link>
  <link name="jib"><visual><origin xyz="3 0 0"/><geometry><box size="6 0.3 0.3"/></geometry></visual></link>
  <link name="hook"/>
  <joint name="slew" type="revolute"><parent link="base"/><child link="jib"/><origin xyz="0 0 5"/><axis xyz="0 0 1"/>
    <limit lower="-2" upper="2" effort="1" velocity="1"/></joint>
  <joint name="&lt;b&gt;trolley" type="prismatic"><parent link="jib"/><child link="hook"/><axis xyz="1 0 0"/>
    <limit lower="0" upper="6" effort="1" velocity="1"/></joint>
</robot>`;

test("a foreign graph's robot, markers and joints are found, framed and read out", async ({ page, standIn }) => {
  const bridge = await standIn({ demo: "" });
  await expect(page.getByRole("alert")).toContainText("Nothing to draw yet");
  const header = (sec: number, frame_id = "") => ({ stamp: { sec, nanosec: 0 }, frame_id });
  const joints = "sensor_msgs/msg/JointState";
  bridge.publish("/yard/robot_description", { data: CRANE }, "std_msgs/msg/String");
  // Two publishers, on two clocks.
  bridge.publish("/yard/joint_states", { header: header(1.7e9), name: ["slew"], position: [Math.PI / 2] }, joints);
  bridge.publish("/yard/hook/joint_states", { header: header(3), name: ["<b>trolley"], position: [4] }, joints);
  const [scale, color] = [
    { x: 1, y: 1, z: 1 },
    { r: 0, g: 1, b: 0, a: 1 },
  ];
  const pose = { ...POSE, position: { x: 0, y: 0, z: -1 } };
  const load = { header: header(9, "hook"), ns: "load", id: 0, type: 1, action: 0, pose, scale, color };
  bridge.publish("/cargo", load, "visualization_msgs/msg/Marker");

  await expect(readout(page, "slew")).toHaveText("90.0°");
  await expect(readout(page, "<b>trolley")).toHaveText("4000.0 mm");
  await expect(page.getByRole("alert")).toHaveText("");
  const drawn = () =>
    page.evaluate(() => {
      const { stage, layout } = window.robolab;
      const at = stage.scene.getObjectByName("load")?.getWorldPosition(stage.light.position.clone());
      const { x = NaN, y = NaN } = (at && stage.project(at)) ?? {};
      const { frame } = layout;
      const inView = x > frame.x && x < frame.x + frame.width && y > frame.y && y < frame.y + frame.height;
      return { at: at?.toArray().map((metres) => Math.round(metres) + 0), inView };
    });
  await expect.poll(drawn).toEqual({ at: [0, 4, 4], inView: true });
});

test("a demo with no page of its own is drawn, can be stopped, and is filmed with its sound", async ({
  page,
  standIn,
}) => {
  const bridge = await standIn({ demo: "tower_crane" }, ["/stop"]);
  bridge.publish("/robot_description", { data: CRANE });
  await expect(page).toHaveTitle("Tower crane · robolab");
  await expectUsableAtEverySize(page);
  await button(page, "Stop").click();
  expect(await flushed(page, bridge)).toEqual(["/stop"]);

  await button(page, "Record video").click();
  // The sound comes after the start, as when it is turned on in the middle of a recording.
  await page.evaluate(() => {
    const context = new AudioContext();
    const tone = new OscillatorNode(context);
    tone.connect(window.robolab.video.soundInput(context));
    tone.start();
  });
  await expect(button(page, "Stop and save")).toContainText(/0:0[2-9]|0:[1-5]/);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Stop and save").click()]);
  expect(download.suggestedFilename()).toMatch(/^robolab-tower_crane-[\d-]{19}\.(mp4|webm)$/);

  const film = await page.evaluate(
    async (base64) => {
      const file = await (await fetch(`data:;base64,${base64}`)).blob();
      const video = Object.assign(document.createElement("video"), { src: URL.createObjectURL(file) });
      await new Promise((loaded) => (video.onloadeddata = loaded));
      video.currentTime = 1;
      await new Promise((found) => (video.onseeked = found));
      const picture = new OffscreenCanvas(100, 64).getContext("2d")!;
      picture.drawImage(video, 0, 0, 100, 64);
      const { data } = picture.getImageData(0, 0, 100, 64);
      const red = data.filter((level, at) => at % 4 === 0 && level > 2 * data[at + 1]! + 50).length;
      const sound = await new AudioContext().decodeAudioData(await file.arrayBuffer());
      return { lengthS: video.duration, red, peak: sound.getChannelData(0).reduce((a, b) => Math.max(a, b)) };
    },
    await readFile(await download.path(), "base64"),
  );
  expect(film.lengthS).toBeGreaterThan(1.2);
  expect(film.lengthS).toBeLessThan(60);
  expect(film.red).toBeGreaterThan(20);
  expect(film.peak).toBeGreaterThan(0.5);
  await expect(button(page, "Record video")).toBeVisible();
});
