import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { load, newPage, visit } from "./visit.js";

const STILL = { reducedMotion: "reduce", viewport: { width: 900, height: 500 } } as const;
const PHONE = { viewport: { width: 340, height: 560 }, hasTouch: true, isMobile: true };

const text = (page: Page, id: string): Promise<string> => page.innerText(`#${id}`);

async function figure(page: Page, id: string): Promise<number> {
  return parseFloat(await text(page, id));
}

async function assertBetween(page: Page, id: string, low: number, high: number): Promise<void> {
  const value = await figure(page, id);
  assert(value >= low && value <= high, `${id} is ${value}, and not from ${low} to ${high}`);
}

async function tally(page: Page): Promise<{ hits: number; onTarget: number }> {
  const [hits = NaN, onTarget = NaN] = (await text(page, "hits")).split(" of ").map(Number);
  return { hits, onTarget };
}

async function skipShots(page: Page, count: number): Promise<void> {
  await page.getByRole("button", { name: "Next shot" }).evaluate((button: HTMLElement, count) => {
    for (let shot = 0; shot < count; ++shot) button.click();
  }, count);
}

/** In the longest frames that the page allows, as drawing them is most of the cost. */
async function play(page: Page, ms: number): Promise<void> {
  for (let done = 0; done < ms; done += 100) await page.clock.fastForward(100);
}

async function pictureOf(page: Page, id: string): Promise<string> {
  await play(page, 200);
  return page.locator(`#${id}`).evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
}

test("the sliders and switches change the match", (suite) =>
  visit(STILL, async (page) => {
    const flip = (name: string): Promise<void> => page.getByRole("switch", { name }).press("Space");

    await suite.test("with reduced motion it is a still, until it is asked to move", async () => {
      const first = await pictureOf(page, "server-screen");
      assert.equal(await text(page, "pause"), "Play");
      assert((await pictureOf(page, "server-screen")) === first, "the picture moved");
      await skipShots(page, 1);
      assert((await pictureOf(page, "server-screen")) !== first, "the picture stayed");
    });

    await suite.test("the measured round trip and loss follow the sliders", async () => {
      await assertBetween(page, "round-trip", 190, 240);
      await assertBetween(page, "measured-loss", 0, 10);
      await page.getByLabel("Delay").fill("40");
      await assertBetween(page, "round-trip", 35, 80);
      await page.getByLabel("Packet loss").fill("25");
      await page.getByLabel("Delay").fill("400");
      await assertBetween(page, "round-trip", 380, 460);
      await assertBetween(page, "measured-loss", 15, 35);
    });

    await suite.test("with compensation, every shot that looked on target hits", async () => {
      await skipShots(page, 4);
      const { hits, onTarget } = await tally(page);
      assert(onTarget >= 10, `only ${onTarget} shots looked on target`);
      assert.equal(hits, onTarget);
      await assertBetween(page, "rewind", 550, 900);
      await assertBetween(page, "corrections", hits / 2, Infinity);
    });

    await suite.test("without it, most of them miss", async () => {
      await page.getByLabel("Packet loss").fill("3");
      await page.getByLabel("Delay").fill("200");
      await flip("Lag compensation");
      await skipShots(page, 9);
      const { hits, onTarget } = await tally(page);
      assert(onTarget >= 10 && hits <= onTarget / 4, `${hits} of ${onTarget} hit`);
      assert.equal(await figure(page, "rewind"), 0);
    });

    await suite.test("prediction puts the target ahead of the server", async () => {
      assert.equal(await text(page, "target-offset-name"), "ahead of the server");
      await assertBetween(page, "target-offset", 100, 200);
      await flip("Prediction");
      assert.equal(await text(page, "target-offset-name"), "behind the server");
      await assertBetween(page, "target-offset", 220, 320);
    });

    await suite.test("smoothing draws the target further in the past", async () => {
      await assertBetween(page, "shooter-offset", 220, 320);
      await flip("Smoothing");
      await assertBetween(page, "shooter-offset", 80, 180);
    });
  }));

test("a visitor can play it on a phone", (suite) =>
  visit(PHONE, async (page) => {
    const drivers = async (): Promise<string> =>
      `${await text(page, "shooter-driver")}, ${await text(page, "target-driver")}`;
    const hitsOf = async (act: () => Promise<void>): Promise<number> => {
      const before = await tally(page);
      await act();
      await play(page, 1000);
      return (await tally(page)).hits - before.hits;
    };
    const tap = (role: string, x: number, y: number): Promise<void> =>
      page.tap(`#${role}-screen`, { position: { x, y } });

    await suite.test("it fits, and plays by itself", async () => {
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340);
      assert((await hitsOf(() => play(page, 2000))) > 0, "no bot hit anything");
      assert.equal(await drivers(), "Bot: tap to shoot, Bot: tap to drive");
    });

    await suite.test("a tap drives the target there, and another shoots it", async () => {
      await tap("shooter", 10, 200);
      await tap("target", 160, 60);
      await play(page, 2500);
      assert.equal(await drivers(), "You shoot, You drive");
      assert.equal(await hitsOf(() => tap("shooter", 160, 60)), 1);
    });

    await suite.test("the keys drive it away, and space shoots it there", async () => {
      await page.focus("#target-screen");
      await page.keyboard.down("ArrowRight");
      await play(page, 500);
      await page.keyboard.up("ArrowRight");
      await play(page, 1000);
      assert.equal(await hitsOf(() => tap("shooter", 160, 60)), 0);
      assert.equal(await hitsOf(() => page.press("#shooter-screen", "Space")), 1);
    });

    await suite.test("left alone, the bots take over again", async () => {
      await play(page, 5500);
      assert.equal(await drivers(), "Bot: tap to shoot, Bot: tap to drive");
    });
  }));

test("it says so if the module cannot be loaded", async () => {
  const page = await newPage();
  await page.route("**/retcon.wasm", (route) => route.fulfill({ status: 404 }));
  await load(page);
  assert.match(await page.getByRole("alert").innerText(), /retcon\.wasm: status 404/);
  await page.close();
});
