// Serves the built page on loopback, and opens it in Chromium.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, delimiter, extname, join } from "node:path";
import { after } from "node:test";
import { chromium, type BrowserContextOptions, type Page } from "playwright-core";

const TYPES: Record<string, string> = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

const server = createServer((request, response) => {
  const name = basename(request.url ?? "");
  readFile(new URL(`../site/${name}`, import.meta.url)).then(
    (bytes) => response.writeHead(200, { "content-type": TYPES[extname(name)] }).end(bytes),
    () => response.writeHead(404).end(),
  );
}).listen(0, "127.0.0.1");
await once(server, "listening");
// In a folder, as the page must work wherever it is put.
const folder = `http://127.0.0.1:${(server.address() as AddressInfo).port}/some/folder/`;

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((place) => join(place, "chromium-headless-shell"))
  .find((path) => existsSync(path));
assert(executablePath, "chromium-headless-shell is not on the PATH");
const browser = await chromium.launch({
  executablePath,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"],
});

after(async () => {
  await browser.close();
  server.close();
});

export async function newPage(options: BrowserContextOptions = {}): Promise<Page> {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(120_000);
  // The page's time passes only when a test says so, whatever the machine's speed.
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(3_600_000);
  return page;
}

export async function load(page: Page): Promise<void> {
  await page.goto(`${folder}index.html`);
}

/** Uses the page once its match runs. Any error, or any request outside its folder, fails. */
export async function visit(
  options: BrowserContextOptions,
  use: (page: Page) => Promise<void>,
): Promise<void> {
  const page = await newPage(options);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error") faults.push(message.text());
  });
  page.on("request", (request) => {
    if (!request.url().startsWith(folder)) faults.push(`it asked for ${request.url()}`);
  });
  try {
    await load(page);
    await page.locator("#round-trip:has-text('ms'), #problem:visible").first().waitFor();
    assert.deepEqual(faults, []);
    await use(page);
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
  }
}
