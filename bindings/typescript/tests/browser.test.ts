import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { after, test } from "node:test";
import { chromium, type Page } from "playwright-core";
import { freeTcpPort, packageRoot, play, run, setting, type Summary } from "./programs.js";

const types = new Map([
  ["/index.html", "text/html"],
  ["/main.js", "text/javascript"],
  ["/retcon.wasm", "application/wasm"],
]);
const site = createServer(({ url = "" }, response) => {
  const type = types.get(url);
  if (!type) return void response.writeHead(404).end();
  void readFile(`${packageRoot}out/examples/tanks/browser${url}`).then((bytes) =>
    response.writeHead(200, { "content-type": type }).end(bytes),
  );
}).listen(0, "127.0.0.1");
await once(site, "listening");

const browser = await chromium.launch({
  executablePath: (await run("sh", ["-c", "command -v chromium-headless-shell"])).stdout.trim(),
  args: ["--disable-gpu", "--disable-quic", "--allow-loopback-in-peer-connection"],
});
// With this permission, WebRTC offers plain addresses of every interface, loopback among them.
const context = await browser.newContext({ permissions: ["microphone"] });
context.setDefaultTimeout(120_000);
after(async () => {
  await browser.close();
  site.close();
});

async function openPage(): Promise<Page> {
  const page = await context.newPage();
  page.on("pageerror", (error) => assert.fail(error));
  await page.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}/index.html`);
  await page.fill("#ticks", "90");
  await page.check("#bot");
  return page;
}

async function summaryOf(page: Page): Promise<Summary> {
  const failure = page.locator("#status", { hasText: "Error" });
  const text = await page.locator("#summary:not(:empty)").or(failure).innerText();
  assert.match(text, /^\{/);
  return JSON.parse(text) as Summary;
}

/** Copies one page's offer or answer to the other, with only its loopback candidates. */
async function carry(from: Page, to: Page): Promise<void> {
  await from.waitForFunction(() => document.querySelector("textarea")?.value);
  const lines = (await from.inputValue("#ours")).split("\n");
  const local = lines.filter(
    (line) => !line.startsWith("a=candidate") || line.includes(" 127.0.0.1 "),
  );
  assert.ok(
    local.some((line) => line.startsWith("a=candidate")),
    "there is a loopback candidate",
  );
  await to.fill("#theirs", local.join("\n"));
}

test("two pages play against a native server over WebSocket", async () => {
  const [page, other, port] = [await openPage(), await openPage(), await freeTcpPort()];
  for (const each of [page, other]) await each.fill("#url", `ws://127.0.0.1:${port}`);
  await other.fill("#seat", "1");
  await other.uncheck("#bot");
  // This one joins before there is a server, so its key is down from the first tick.
  await other.click("#join");
  await other.keyboard.down("ArrowRight");
  const serving = play(
    setting("RETCON_TANKS"),
    `--machine server --websocket --listen 127.0.0.1:${port}`,
  );
  await page.click("#join");
  const [[native], ...ours] = await Promise.all([serving, summaryOf(page), summaryOf(other)]);
  for (const { finished, tick, hash } of ours)
    assert.deepEqual([finished, tick, hash], [true, 89, native?.hash]);
  assert.ok(
    ours[1].landing_z > 18.5,
    "the key has driven its tank on from 10, and it aims 8 ahead",
  );
  const bluePixels = await page.evaluate(() => {
    const image = document.querySelector("canvas")?.getContext("2d")?.getImageData(0, 0, 800, 360);
    return new Uint32Array(image?.data.buffer ?? new ArrayBuffer(0)).filter(
      (pixel) => pixel === 0xfff2c85e,
    ).length;
  });
  assert.ok(bluePixels > 100, "its tank is drawn");
  await Promise.all([page.close(), other.close()]);
});

test("two pages play each other over WebRTC, and end as the native simulator does", async () => {
  const [first, second] = [await openPage(), await openPage()];
  await first.click("#offer");
  await carry(first, second);
  await second.click("#answer");
  await carry(second, first);
  await first.click("#accept");
  const [native] = await play(setting("RETCON_TANKS"), "--mode peers");
  for (const { finished, hash, blasts } of await Promise.all([first, second].map(summaryOf)))
    assert.deepEqual([finished, hash, blasts], [true, native?.hash, native?.blasts]);
});
