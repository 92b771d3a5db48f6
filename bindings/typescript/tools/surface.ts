// surface PACKAGE: prints the public names in the package's declaration files, by the compiler's
// API. bindings/tools/surface.py describes the JSON.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";

interface Member {
  name: string;
  signature: string;
  doc: string;
  promises: string[];
}
interface Item extends Member {
  members: Member[];
}

const root = process.argv[2] ?? ".";
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8")) as {
  exports: Record<string, string>;
};
const entries = Object.entries(manifest.exports)
  .filter(([, file]) => file.endsWith(".js"))
  .map(([name, file]) => [join("retcon", name), join(root, file.replace(/js$/, "d.ts"))] as const);
const program = ts.createProgram(
  entries.map(([, file]) => file),
  { module: ts.ModuleKind.NodeNext, lib: ["lib.es2022.d.ts"], strict: true, types: [] },
);
const checker = program.getTypeChecker();

const textOf = (node?: ts.Node): string =>
  (node?.getText() ?? "")
    .replace(/\/\*\*.*?\*\/|\babi\.|import\("[^"]*"\)\./gs, "")
    .replace(/\s+/g, " ");
const docOf = (symbol: ts.Symbol | ts.Signature): string =>
  ts.displayPartsToString(symbol.getDocumentationComment(checker)).replace(/\s+/g, " ");
const has = (node: ts.Declaration, flag: ts.ModifierFlags): boolean =>
  (ts.getCombinedModifierFlags(node) & flag) !== 0;
const genericsOf = (node: { typeParameters?: readonly ts.Node[] }): string =>
  node.typeParameters ? `<${node.typeParameters.map(textOf).join(", ")}>` : "";
const plain = (name: string, signature: string, doc: string): Member => ({
  name,
  signature,
  doc,
  promises: [signature],
});

/** A parameter's name is no part of a call, so the promises have only its type. */
function callable(name: string, node: ts.SignatureDeclaration, doc: string): Member {
  const shown = ({ name, questionToken, type }: ts.ParameterDeclaration): string =>
    `${ts.isIdentifier(name) ? name.text : "options"}${questionToken ? "?" : ""}: ${textOf(type)}`;
  const withParameters = (list: string[]): string =>
    `${name}${genericsOf(node)}(${list.join(", ")})${node.type ? `: ${textOf(node.type)}` : ""}`;
  const required = withParameters(
    node.parameters.filter((each) => !each.questionToken).map(({ type }) => textOf(type)),
  );
  const optional = node.parameters.flatMap(({ questionToken, type }, index) =>
    questionToken ? [`${required}, at ${index}: ${textOf(type)}`] : [],
  );
  const signature = withParameters(node.parameters.map(shown));
  return { name, signature, doc, promises: [required, ...optional] };
}

function describeMember(symbol: ts.Symbol): Member[] {
  const isOptional = (symbol.flags & ts.SymbolFlags.Optional) !== 0;
  return (symbol.declarations ?? []).flatMap((node) => {
    if (has(node, ts.ModifierFlags.Private) || symbol.name.includes("#")) return [];
    const start = has(node, ts.ModifierFlags.Static) ? "static " : "";
    const name = textOf(ts.getNameOfDeclaration(node));
    const named = `${start}${name}${isOptional ? "?" : ""}`;
    if (ts.isMethodDeclaration(node) || ts.isMethodSignature(node))
      return [callable(named, node, docOf(symbol))];
    const isFixed = ts.isGetAccessor(node) || has(node, ts.ModifierFlags.Readonly);
    const { type } = node as ts.PropertySignature;
    const shown = type ? textOf(type) : checker.typeToString(checker.getTypeOfSymbol(symbol));
    return [plain(name, `${isFixed ? "readonly " : ""}${named}: ${shown}`, docOf(symbol))];
  });
}

function describeClass(symbol: ts.Symbol, node: ts.ClassDeclaration, isValue: boolean): Item {
  const own = [...checker.getTypeOfSymbol(symbol).getProperties()]
    .concat(checker.getDeclaredTypeOfSymbol(symbol).getProperties())
    .filter(
      ({ declarations: [first] = [] }) => first?.parent === node || first?.parent.parent === node,
    );
  const makers = node.members
    .filter((each) => ts.isConstructorDeclaration(each))
    .filter((each) => isValue && !has(each, ts.ModifierFlags.Private))
    .map((each) => {
      const signature = checker.getSignatureFromDeclaration(each);
      return callable("constructor", each, signature ? docOf(signature) : "");
    });
  const head = `${isValue ? "class" : "interface"} ${symbol.name}${genericsOf(node)}`;
  const signature = [head, ...(node.heritageClauses ?? []).map(textOf)].join(" ");
  const members = [...makers, ...own.flatMap(describeMember)];
  return { ...plain(symbol.name, signature, docOf(symbol)), members };
}

/** With the members that it inherits. A program makes one of those that have optional members. */
function describeObject(symbol: ts.Symbol, head: string, type: ts.Type): Item {
  const all = type.getProperties();
  const needed = all.filter(({ flags }) => !(flags & ts.SymbolFlags.Optional));
  const names = needed.map(({ name }) => name).join(", ");
  const obligation =
    needed.length < all.length ? [`${symbol.name} needs ${names || "nothing"}`] : [];
  const { promises, ...rest } = plain(symbol.name, head, docOf(symbol));
  return { ...rest, promises: [...promises, ...obligation], members: all.flatMap(describeMember) };
}

function describeAlias(symbol: ts.Symbol, node: ts.TypeAliasDeclaration): Item {
  const head = `type ${symbol.name}${genericsOf(node)}`;
  if (ts.isUnionTypeNode(node.type) && node.type.types.every(ts.isLiteralTypeNode)) {
    const members = node.type.types.map(textOf).map((word) => plain(word.slice(1, -1), word, ""));
    return { ...plain(symbol.name, head, docOf(symbol)), members };
  }
  if (ts.isTypeReferenceNode(node.type))
    return describeObject(symbol, `interface ${symbol.name}`, checker.getTypeAtLocation(node));
  return { ...plain(symbol.name, `${head} = ${textOf(node.type)}`, docOf(symbol)), members: [] };
}

function describe(exported: ts.Symbol): Item {
  const isAlias = (exported.flags & ts.SymbolFlags.Alias) !== 0;
  const symbol = isAlias ? checker.getAliasedSymbol(exported) : exported;
  const isValue = !exported.declarations?.some(ts.isTypeOnlyImportOrExportDeclaration);
  const { name, declarations = [] } = symbol;
  // The generated layer has a value of each type's name, which is not exported.
  const node = declarations.find((each) => isValue || !ts.isVariableDeclaration(each));
  if (!node) throw new Error(`${name} has no declaration`);
  if (ts.isClassDeclaration(node)) return describeClass(symbol, node, isValue);
  if (ts.isTypeAliasDeclaration(node)) return describeAlias(symbol, node);
  if (ts.isInterfaceDeclaration(node))
    return describeObject(
      symbol,
      `interface ${name}${genericsOf(node)}`,
      checker.getTypeAtLocation(node),
    );
  if (ts.isVariableDeclaration(node)) {
    const head = `const ${name}`;
    if (textOf(node.type).includes("{"))
      return describeObject(symbol, head, checker.getTypeOfSymbol(symbol));
    return { ...plain(name, `${head}: ${textOf(node.type)}`, docOf(symbol)), members: [] };
  }
  const overloads = declarations
    .filter((each) => ts.isFunctionDeclaration(each))
    .map((each) => callable(`function ${name}`, each, ""));
  return {
    name,
    signature: overloads.map(({ signature }) => signature).join("\n"),
    doc: docOf(symbol),
    promises: overloads.flatMap(({ promises }) => promises),
    members: [],
  };
}

const items = entries.flatMap(([group, file]) => {
  const source = program.getSourceFile(file);
  const module = source && checker.getSymbolAtLocation(source);
  if (!module) throw new Error(`cannot read ${file}`);
  return checker.getExportsOfModule(module).map((each) => ({ group, ...describe(each) }));
});
console.log(JSON.stringify(items));
