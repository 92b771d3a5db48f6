// Runs the example's players, and finds what CTest tells the tests.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export interface Summary {
  machine: number;
  finished: boolean;
  tick: number;
  hash: string;
  hits: number;
  blasts: number;
  landing_z: number;
}

export const run = promisify(execFile);
export const packageRoot = fileURLToPath(new URL("../../", import.meta.url));
export const nodePlayer = `${packageRoot}tanks`;

export function setting(name: "RETCON_SOURCE" | "RETCON_TANKS"): string {
  const value = process.env[name];
  assert.ok(value, `set ${name}, or run this through ctest`);
  return value;
}

export async function play(program: string, flags: string): Promise<Summary[]> {
  const { stdout } = await run(program, flags.split(" "), { timeout: 200_000 });
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line) as Summary);
}

export async function freeTcpPort(): Promise<number> {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return port;
}
