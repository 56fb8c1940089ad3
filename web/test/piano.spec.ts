import { readFile } from "node:fs/promises";

import type { Page } from "@playwright/test";

import type { Graph } from "./graph";
import { demoTest, expect, open, readout } from "./harness";
import { expectUsableAtEverySize, openTab, PHONE } from "./layouts";
import { dipPixels, dropFile, loudness, midiFile, probe, spyOnAudio, spyOnGraph, triggeredLines } from "./piano-probes";

// Muted, so that the page is the one to sound on a machine that has a sound card too.
const test = demoTest(["piano", "--mute"]);
const SCALE = [60, 62, 64, 65];

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const takeStart = async (page: Page) => (await probe(page)).transport?.take?.from_clock_s;

async function openPiano(page: Page, graph: Graph, path = "/"): Promise<void> {
  await spyOnAudio(page);
  await open(page, graph, path);
  await spyOnGraph(page);
}

/** Do something that starts the piece, and wait until all of it has been played and judged. */
async function playThrough(page: Page, start: () => Promise<unknown>): Promise<void> {
  const before = await takeStart(page);
  await start();
  await page.waitForFunction(
    (old) => {
      const { transport, report } = window.probe;
      const fromS = transport?.take?.from_clock_s;
      return transport?.state === "finished" && fromS !== old && report?.take?.from_clock_s === fromS;
    },
    before,
    { polling: 100 },
  );
}

async function loadScale(page: Page): Promise<void> {
  await playThrough(page, () => dropFile(page, "scale.mid", midiFile(SCALE)));
}

/** The centre of a link, in pixels, and whether that is clear of the panels. */
function onScreen(page: Page, link: string) {
  return page.evaluate((name) => {
    const { layout, robot, stage } = window.robolab;
    const part = robot.model!.links[name]!;
    const { x, y } = stage.project(part.getWorldPosition(part.position.clone()))!;
    const { frame } = layout;
    return { x, y, framed: x > frame.x && x < frame.x + frame.width && y > frame.y && y < frame.y + frame.height };
  }, link);
}

async function chooseCamera(page: Page, name: string): Promise<string> {
  await button(page, name).click();
  await expect(button(page, name)).toHaveAttribute("aria-pressed", "true");
  return page.evaluate(async () => {
    const { stage } = window.robolab;
    await new Promise((drawn) => stage.onDraw.add(drawn) && stage.invalidate());
    return stage.cameras.camera.position.toArray().join();
  });
}

test("each key that goes down is sounded on each playback, but not without motors or beside a sound card", async ({
  page,
  graph,
}) => {
  await openPiano(page, graph);
  await expect(readout(page, "Notes played")).toHaveText("13 / 13");
  for (const section of ["Melody", "Repeated notes", "Final chord"]) {
    await expect(readout(page, section)).toHaveText(/^(\d) \/ \1 · \d+\.\d ms$/);
  }
  expect((await probe(page)).voices).toEqual([]);

  await test.step("a page that joins after the music still shows what was triggered", async () => {
    await openPiano(page, graph);
    await expect.poll(() => triggeredLines(page)).toBeGreaterThanOrEqual(11);
    expect((await probe(page)).struck).toEqual([]);
  });

  await test.step("turning the sound on brings music, and then an offer of two hands", async () => {
    await expect(page.getByRole("button", { name: /^Hear two hands/ })).toBeHidden();
    await playThrough(page, () => button(page, "Turn on sound").click());
    await expect.poll(async () => (await probe(page)).voices.filter(({ stopped }) => stopped).length).toBe(13);
    await expect(button(page, "Hear two hands: The Entertainer")).toBeVisible();
    await button(page, "No, thanks").click();
    await page.evaluate(() => (window.probe.voices = []));
  });

  await loadScale(page);
  await playThrough(page, () => button(page, "Play").click());
  await expect(readout(page, "Notes played")).toHaveText("4 / 4");
  await expect.poll(async () => (await probe(page)).voices.filter(({ stopped }) => stopped).length).toBe(8);
  const { voices, struck } = await probe(page);
  expect(struck.slice(-8)).toEqual([...SCALE, ...SCALE]);
  // The recordings nearest to the scale are of 60, 63, 63 and 66.
  expect(voices.map(({ rate }) => Math.round(12 * Math.log2(rate)))).toEqual([0, -1, 1, -1, 0, -1, 1, -1]);
  await expect.poll(async () => (await probe(page)).peak).toBeGreaterThan(0.01);
  await expect(readout(page, "Sound after picture")).toHaveText(/^[+−]?\d+ ms$/);

  await openTab(page, "Hands");
  await page.getByRole("switch", { name: "Motors" }).uncheck();
  await playThrough(page, () => button(page, "Restart").click());
  await expect(readout(page, "Missed")).toHaveText("4");
  expect((await probe(page)).voices).toHaveLength(8);
  await page.getByRole("switch", { name: "Motors" }).check();

  // This machine may have no sound card, so the node's next statement is rewritten as the page reads it.
  await page.evaluate(() => {
    const parse = JSON.parse;
    JSON.parse = (text: string): unknown => {
      if (text.includes('"sound_card"')) JSON.parse = parse;
      return parse(text.replace(/("sound_card": ?)false/, "$1true"));
    };
    window.robolab.bridge.setParameter("piano_audio.mute", false);
  });
  await expect(readout(page, "Sound after picture")).toHaveText("sound card");
  await playThrough(page, () => button(page, "Restart").click());
  await expect(readout(page, "Missed")).toHaveText("0");
  expect((await probe(page)).voices).toHaveLength(8);

  await test.step("a video has the sound although the speakers do not", async () => {
    await button(page, "Record video").click();
    await playThrough(page, () => button(page, "Restart").click());
    await expect.poll(async () => (await probe(page)).voices.length).toBe(12);
    const [saved] = await Promise.all([page.waitForEvent("download"), button(page, "Stop and save").click()]);
    expect(await loudness(page, await readFile(await saved.path()))).toBeGreaterThan(0.01);
  });

  await button(page, "Play sound here").click();
  await button(page, "Turn off sound").click();
  await expect(readout(page, "Sound after picture")).toHaveText(/sound off|sound card/);
  await page.evaluate(() => window.robolab.bridge.setParameter("piano_audio.mute", true));
});

test("the transport, the timeline and the cameras", async ({ page, graph }) => {
  await openPiano(page, graph);
  await loadScale(page);

  await test.step("a click on a note plays it slowly and stops with the finger on its key", async () => {
    const roll = page.getByRole("application", { name: "Timeline" });
    const { width, height } = (await roll.boundingBox())!;
    // The first note: 0.2 s into a window of 1.36 s, and low among the pitches.
    await roll.click({ position: { x: 44 + ((width - 44) * 0.2) / 1.36, y: height - 56 } });
    await expect(page.getByText(/^C4 at 0\.04 s · right hand, finger \d/)).toBeVisible();
    await expect(readout(page, "State")).toHaveText("Paused");
    await expect(readout(page, "Held")).toHaveText(/^C4 right \w+$/);
    await expect(page.locator(".piano-contact")).toBeInViewport();
    expect(await page.evaluate(() => window.robolab.robot.position("key_60"))).toBeGreaterThan(0.02);
    expect((await probe(page)).voices.filter(({ stopped }) => !stopped)).toEqual([]);
    const digit = (await page.locator(".piano-contact").boundingBox())!;
    const link = (await page.locator(".piano-contact").getAttribute("data-link"))!;
    const finger = await onScreen(page, link.replace("_tip", "_distal"));
    expect(Math.hypot(digit.x - finger.x, digit.y - finger.y)).toBeLessThan(digit.width);
    expect(await dipPixels(page, "key_60")).toBeGreaterThan(12);
    await openTab(page, "Hands");
    await page.getByRole("switch", { name: "Contact overlay" }).uncheck();
    await expect(page.locator(".piano-contact")).toHaveCount(0);
    await page.getByRole("switch", { name: "Contact overlay" }).check();
  });

  await test.step("each camera shows the fingers from a place of its own", async () => {
    const places = new Set<string>();
    for (const name of ["Stage", "Performer", "Overhead", "Fingertips"]) {
      places.add(await chooseCamera(page, name));
      expect((await onScreen(page, "right_middle_tip")).framed, name).toBe(true);
    }
    await page.mouse.move(500, 200);
    await page.mouse.down();
    await page.mouse.move(560, 220);
    await page.mouse.up();
    await expect(button(page, "Orbit")).toHaveAttribute("aria-pressed", "true");
    places.add(await chooseCamera(page, "Orbit"));
    await page.mouse.move(500, 200);
    await page.mouse.wheel(0, 300);
    await expect.poll(async () => places.has(await chooseCamera(page, "Orbit"))).toBe(false);
    expect(places.size).toBe(5);
  });

  await test.step("seek, transposition, folding and tempo change what is played", async () => {
    await expect(readout(page, "Held")).toContainText("C4");
    await expect(readout(page, "Counting")).toHaveText("Counted from the start.");
    await page.getByRole("slider", { name: "Position" }).fill("0.5");
    await expect(readout(page, "Counting")).toContainText("starts a new count at 0:00");
    for (const name of ["Held", "Notes played", "Missed"]) await expect(readout(page, name)).toHaveText("–");
    await openTab(page, "Music");
    await page.getByRole("slider", { name: "Transpose" }).fill("-5");
    await page.getByRole("switch", { name: "Fold notes" }).check();
    await page.getByRole("slider", { name: "Tempo" }).fill("1");
    await page.evaluate(() => (window.probe.struck = []));
    await playThrough(page, () => button(page, "Play").click());
    const { struck, transport } = await probe(page);
    expect(transport?.take?.tempo).toBe(2);
    expect(struck.map((pitch) => pitch % 12)).toEqual([11, 0]);
    await expect(readout(page, "Counting")).toHaveText("New count since 0:00.");
    await expect(readout(page, "Notes played")).toHaveText("2 / 2");
    const { notes } = (await probe(page)).report!;
    await expect(readout(page, "All passes")).toContainText(`${notes.played} / ${notes.target}`);
    await page.getByRole("slider", { name: "Transpose" }).fill("0");
    await page.getByRole("switch", { name: "Fold notes" }).uncheck();
  });

  await test.step("a finger without power misses its notes", async () => {
    await openTab(page, "Hands");
    await button(page, "Power to the right index").click();
    await playThrough(page, () => button(page, "Restart").click());
    await expect(readout(page, "Missed")).toHaveText("1");
    await button(page, "Power to the right index").click();
  });

  await test.step("the keyboard alone loops, plays, slows and pauses", async () => {
    await page.locator("canvas.stage").focus();
    await page.keyboard.press("l");
    await expect(button(page, "Loop")).toHaveAttribute("aria-pressed", "true");
    const takes = new Set([await takeStart(page)]);
    await page.keyboard.press("Space");
    await expect.poll(async () => takes.add(await takeStart(page)).size).toBeGreaterThan(2);
    await button(page, "0.1×").press("Enter");
    await expect(readout(page, "Simulation speed")).toHaveText(/^0\.(0\d|1[01])×/);
    await button(page, "Pause").press("Enter");
    await expect(readout(page, "Simulation speed")).toHaveText("paused");
    await button(page, "1×").press("Enter");
    await button(page, "Loop").press("Enter");
    await openTab(page, "Music");
    await page.getByRole("slider", { name: "Tempo" }).fill("0");
    await expect(button(page, "Loop")).toHaveAttribute("aria-pressed", "false");
  });
});

test("a phone shows one panel at a time, and a visitor gets no controls", async ({ page, graph }) => {
  await openPiano(page, graph);
  await page.getByRole("application").press("ArrowRight");
  await expect(page.getByRole("group", { name: "Pin" })).toBeVisible();
  await expectUsableAtEverySize(page);
  await page.setViewportSize(PHONE);
  await openPiano(page, graph);
  await expect(page.getByRole("slider", { name: "Tempo" })).toBeHidden();
  await openTab(page, "Music");
  await expect(page.getByRole("slider", { name: "Tempo" })).toBeInViewport();
  await openTab(page, "Measured");
  await expect(readout(page, "Notes played")).toBeVisible();
  await expect(page.getByRole("slider", { name: "Tempo" })).toBeHidden();

  await page.setViewportSize({ width: 1000, height: 640 });
  await openPiano(page, graph, "/live");
  await expect(page.getByRole("status", { name: "Connection" })).toHaveText("Live · view only");
  await expect(readout(page, "Piece")).not.toBeEmpty();
  await expect(page.getByRole("button", { name: /^(Play|Pause|Restart|Loop|Open|Power.*)$/ })).toHaveCount(0);
  await expect(page.getByRole("slider")).toHaveCount(0);
  await dropFile(page, "scale.mid", midiFile(SCALE));
  await expect(page.getByRole("log")).toHaveText("This view cannot load music.");
});

test("a node that dies is named, and the page comes back after the bridge", async ({ page, graph }) => {
  await openPiano(page, graph);
  const statements = page.getByRole("alert");
  graph.signalNode("piano_audio", "SIGSTOP");
  await expect(statements).toContainText(/piano_audio.* down/);
  graph.signalNode("piano_audio", "SIGCONT");
  await expect(statements).toBeEmpty();

  graph.signalNode("bridge");
  await expect(statements).toContainText("The bridge is not answering");
  await expect(page.locator("body[data-nodes=up]")).toBeAttached();
  await expect(statements).toBeEmpty();
  await loadScale(page);
  await expect(readout(page, "Notes played")).toHaveText("4 / 4");
});

test("import refuses bad files with the reason, cancels a long plan, and changes to 88 keys", async ({
  page,
  graph,
}) => {
  await openPiano(page, graph);
  const choose = async (name: string, buffer: Buffer) => {
    const [chooser] = await Promise.all([
      page.waitForEvent("filechooser"),
      button(page, "Open MIDI or MusicXML").click(),
    ]);
    await chooser.setFiles({ name, mimeType: "audio/midi", buffer });
  };
  const markup = "<img src=x onerror=alert(1)> & é.mid";
  await choose(markup, midiFile(SCALE));
  await expect(readout(page, "Piece")).toContainText("<img src=x onerror=alert(1)> & é");
  await choose("notes.txt", Buffer.from("Dear diary"));
  await expect(readout(page, "Import")).toHaveText(/notes\.txt.*MIDI/);
  await choose("empty.mid", Buffer.alloc(0));
  await expect(readout(page, "Import")).toHaveText(/empty\.mid.*(empty|MIDI)/);
  await choose("huge.mid", Buffer.alloc(4 * 2 ** 20 + 1));
  await expect(readout(page, "Import")).toHaveText("huge.mid was not imported: it is larger than 4 MB.");
  await expect(page.locator("img[src=x]")).toHaveCount(0);
  await expect(readout(page, "State")).toHaveText("Finished");
  await button(page, "Restart").click();
  await expect(readout(page, "Import")).toBeHidden();

  await choose("long.mid", midiFile(Array.from({ length: 40_000 }, (_, index) => 60 + ((index * index) % 23))));
  await expect(readout(page, "Piece")).toContainText("long");
  await expect(page.getByRole("progressbar", { name: "Planning" })).toBeVisible();
  await button(page, "Cancel").click();
  await expect(readout(page, "Piece")).toContainText("<img");

  await button(page, "Restart").click();
  await expect(button(page, "Hear two hands: The Entertainer")).toBeVisible();
  const said = await page.evaluateHandle(() => {
    const texts = new Set<string>();
    const note = () => {
      for (const one of document.querySelectorAll('[role=alert], [data-readout="State"]')) texts.add(one.textContent);
    };
    new MutationObserver(note).observe(document.body, { subtree: true, childList: true, characterData: true });
    return texts;
  });
  await button(page, "Hear two hands: The Entertainer").click();
  await expect(button(page, "Grand")).toBeVisible();
  await expect(readout(page, "Held")).toContainText("left");
  expect(await said.evaluate((texts) => [...texts].join())).not.toMatch(/motor_controller|physics_sim/);
  await expect(button(page, "Hear two hands: The Entertainer")).toBeHidden();
  await button(page, "Pause").click();
  for (const name of ["Overhead", "Grand"]) {
    await chooseCamera(page, name);
    for (const link of ["key_21", "key_108", "left_palm", "right_palm"]) {
      expect((await onScreen(page, link)).framed, `${link} from ${name}`).toBe(true);
    }
  }
});

test("sheet music is dropped, pinned, thinned and saved, and then the hands copy the keys", async ({ page, graph }) => {
  const note = (step: string, staff: number) =>
    `<note><pitch><step>${step}</step><octave>4</octave></pitch><duration>1</duration><staff>${staff}</staff></note>`;
  const bar = `<attributes><divisions>2</divisions><staves>2</staves></attributes>${note("G", 1)}${note("C", 2)}`;
  const part = `<part id="P"><measure>${bar}</measure></part>`;
  await page.addInitScript(() => {
    const input = { id: "usb", name: "Stage Piano", state: "connected" };
    const access = { inputs: new Map([["usb", input]]) };
    Object.assign(navigator, { requestMIDIAccess: () => Promise.resolve(access) });
    Object.assign(window, { webMidi: { input, access } });
  });
  await openPiano(page, graph);
  await page.evaluate(() => window.robolab.bridge.setParameter("piano_planner.keys", 25));
  await dropFile(page, "duet.musicxml", Buffer.from(`<score-partwise>${part}</score-partwise>`));
  await expect(readout(page, "Piece")).toHaveText("duet.musicxml");
  await page.getByText("Tracks: 2 of 2").click();
  await page.getByRole("checkbox", { name: /staff 2/ }).uncheck();
  await expect(page.getByText("Tracks: 1 of 2")).toBeVisible();

  await page.getByRole("application").press("ArrowRight");
  await button(page, "Pin to the right ring").click();
  await expect(page.getByText(/G4 at 0.00 s · right hand, finger 4 · pinned/)).toBeVisible();
  await openTab(page, "Practice");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Save the fingered score").click(),
  ]);
  expect(download.suggestedFilename()).toBe("duet fingered.musicxml");
  expect((await readFile(await download.path(), "utf8")).match(/\d<\/fingering>/g)).toEqual(["4</fingering>"]);

  const down = new Set<number>();
  await page.exposeFunction("heard", (on: boolean, pitch: number) => (on ? down.add(pitch) : down.delete(pitch)));
  await page.evaluate(
    `robolab.bridge.subscribe("piano/midi", ({ buttons }) => heard(buttons[0] === 0x90, buttons[1]))`,
  );
  await page.getByRole("switch", { name: "Play live" }).click();
  await expect(readout(page, "State")).toHaveText("Listening");
  for (const [semitones, first] of [
    [2, "D4"],
    [0, "C4"],
  ] as const) {
    await page.evaluate((by) => window.robolab.bridge.setParameter("piano_planner.transpose", by), semitones);
    await expect(readout(page, "Keys")).toContainText(`play from ${first}`);
  }
  await expect(readout(page, "State")).toHaveText("Listening");
  await button(page, "Use a MIDI keyboard").click();
  await expect(readout(page, "MIDI keyboards")).toHaveText("Stage Piano");
  await page.keyboard.down("l");
  await page.evaluate(`webMidi.input.onmidimessage({ data: [0x90, 67, 90], timeStamp: performance.now() })`);
  await expect.poll(() => [...down].sort()).toEqual([67, 74]);
  await expect(button(page, "Loop")).toHaveAttribute("aria-pressed", "false");
  await page.evaluate(`webMidi.input.state = "disconnected"; webMidi.access.onstatechange()`);
  await expect.poll(() => [...down]).toEqual([74]);
  await page.keyboard.up("l");
  await expect.poll(() => down.size).toBe(0);
  await page.getByRole("switch", { name: "Play live" }).click();
  await expect(readout(page, "Piece")).toHaveText("duet.musicxml");
  await playThrough(page, () => button(page, "Play").click());
  const [performance] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Save what you played").click(),
  ]);
  expect(await readFile(await performance.path(), "utf8")).toMatch(/<step>D<.step>\s*<octave>5/);
  await page.evaluate(() => window.robolab.bridge.setParameter("piano_planner.keys", 0));
});
