// lint FOLDER...: does the work of tsc and then of ESLint, which share one check of the types.
import { ESLint } from "eslint";
import ts from "typescript";

const host: ts.FormatDiagnosticsHost = {
  getCanonicalFileName: (name) => name,
  getCurrentDirectory: () => process.cwd(),
  getNewLine: () => "\n",
};
const { config } = ts.readConfigFile("tsconfig.json", (name) => ts.sys.readFile(name)) as {
  config: unknown;
};
const { fileNames, options, errors } = ts.parseJsonConfigFileContent(config, ts.sys, process.cwd());
const program = ts.createProgram(fileNames, options);
const faults = [...errors, ...ts.getPreEmitDiagnostics(program)];

const parserOptions = { projectService: false, programs: [program] };
const eslint = new ESLint({ overrideConfig: { languageOptions: { parserOptions } } });
const results = await eslint.lintFiles(process.argv.slice(2));
const formatter = await eslint.loadFormatter();
process.stdout.write(ts.formatDiagnostics(faults, host) + (await formatter.format(results)));
if (faults.length > 0 || results.some(({ messages }) => messages.length > 0)) process.exitCode = 1;
