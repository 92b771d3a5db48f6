import assert from "node:assert/strict";
import { cp, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { packageRoot, run, setting } from "./programs.js";

const read = (...parts: string[]): Promise<string> => readFile(join(...parts), "utf8");
const squeezed = (text: string): string => text.replace(/^ +/gm, "");

async function readAll(folder: string, except = ""): Promise<string> {
  const all = await readdir(join(packageRoot, folder), { recursive: true });
  const names = all.filter((name) => name.endsWith(".ts") && name !== except);
  return (await Promise.all(names.map((name) => read(packageRoot, folder, name)))).join("\n");
}

/** Those that start with an import are whole programs. The rest are quotes. */
async function samples(): Promise<string[]> {
  const manual = await read(setting("RETCON_SOURCE"), "docs/typescript.md");
  return [...manual.matchAll(/^```ts\n(.*?)^```/gms)].map(([, sample = ""]) => sample);
}

test("the packed package, installed elsewhere, compiles and runs the manual's programs", async (context) => {
  const cwd = await mkdtemp(join(tmpdir(), "retcon-npm-"));
  context.after(() => rm(cwd, { recursive: true }));
  const env = {
    ...process.env,
    npm_config_cache: join(cwd, "cache"),
    npm_config_update_notifier: "false",
  };
  const packed = await run("npm", ["pack", "--silent", packageRoot], { cwd, env });
  await writeFile(join(cwd, "package.json"), '{"type": "module"}');
  await run("npm", ["install", "--offline", "--no-audit", packed.stdout.trim()], { cwd, env });
  await cp(join(packageRoot, "examples/tanks/node/tanks.ts"), join(cwd, "tanks.ts"));
  const programs = (await samples()).filter((sample) => sample.startsWith("import "));
  assert.ok(programs.length > 0);
  await Promise.all(programs.map((text, index) => writeFile(join(cwd, `${index}.ts`), text)));
  await writeFile(
    join(cwd, "entries.ts"),
    ["udp", "webrtc", "websocket"].map((name) => `import "retcon/${name}";`).join("\n"),
  );

  // With no types but the package's own, which are checked too.
  const compilerOptions = {
    target: "es2022",
    module: "nodenext",
    strict: true,
    skipDefaultLibCheck: true,
  };
  await writeFile(join(cwd, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  await run(join(packageRoot, "node_modules/.bin/tsc"), [], { cwd }).catch(
    ({ stdout }: { stdout: string }) => assert.fail(stdout),
  );
  for (const [index, text] of programs.entries()) {
    const promised = [...text.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map(
      ([, line]) => `${line}\n`,
    );
    assert.ok(promised.length > 0, "each program says what it prints");
    assert.equal((await run("node", [`${index}.js`], { cwd })).stdout, promised.join(""));
  }
  const early = 'import { sin } from "retcon"; sin(0);';
  await assert.rejects(
    run("node", ["--input-type=module", "-e", early], { cwd }),
    /await init\(\) first/,
  );
});

test("the manual's quotes are from the examples", async () => {
  const source = squeezed(
    (await readAll("examples/tanks/node")) + (await readAll("examples/tanks/browser")),
  );
  const quotes = (await samples()).filter((sample) => !sample.startsWith("import "));
  assert.ok(quotes.length > 0);
  for (const part of quotes.flatMap((quote) => quote.split("\n\n")))
    assert.ok(source.includes(squeezed(part)), `no example has:\n${part}`);
});

test("the binding uses every function that the module exports", async () => {
  const exported = (await read(packageRoot, "exports.txt")).match(/retcon_\w+/g) ?? [];
  const used = new Set((await readAll("src", "abi.ts")).match(/(?<=wasm\.)retcon_\w+/g));
  assert.ok(exported.length > 90);
  assert.deepEqual(
    exported.filter((name) => !used.has(name)),
    [],
  );
});
