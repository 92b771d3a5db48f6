"""Prints the package's public names for bindings/tools/api.py, from its syntax trees."""

import ast
import copy
import inspect
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docstrings import documented, name_of, text_of

BINDING = Path(__file__).resolve().parent.parent
# Only the package makes these, so how it does is no part of the API.
HANDED_OUT = {"Moment", "Region", "Request", "SaveTask", "Step", "View", "World"}

Entry = dict[str, Any]


def entry(name: str, signature: str, doc: str, promises: list[str] | None = None) -> Entry:
    """Each of Google's `Args:` becomes an item of a list."""
    prose, _, arguments = inspect.cleandoc(doc).partition("\n\nArgs:")
    paragraphs = [" ".join(each.split()) for each in prose.split("\n\n")]
    listed = re.sub(r"\n    (\w+):", r"\n- `\1`:", re.sub(r"\n {8}", " ", arguments))
    doc = "\n\n".join(filter(None, [*paragraphs, listed.strip()]))
    return {"name": name, "signature": signature, "doc": doc, "promises": promises or [signature]}


def is_public(name: str) -> bool:
    return bool(name) and (not name.startswith("_") or name.endswith("__")) and name != "__slots__"


class Package(ast.NodeTransformer):
    def __init__(self, folder: Path) -> None:
        self.constants = json.loads((BINDING.parent / "abi.json").read_text())["constants"]
        self.exports: dict[str, str] = {}  # with their modules
        self.definitions: dict[str, tuple[ast.stmt, str]] = {}  # with any docstring that follows
        for path in sorted(folder.rglob("*.py")):
            body = ast.parse(documented(path.read_text())).body
            for index, node in enumerate(body):
                name = getattr(node, "name", name_of(node))
                if name == "__all__" and isinstance(node, ast.Assign):
                    module = ".".join(path.parent.relative_to(folder.parent).parts)
                    self.exports |= dict.fromkeys(ast.literal_eval(node.value), module)
                elif name:
                    self.definitions[name] = node, text_of(body[index + 1 :])

    def visit_Name(self, node: ast.Name) -> Any:
        """Spells out an alias or a constant that a program cannot import."""
        definition, _ = self.definitions.get(node.id, (None, ""))
        if node.id in self.exports or not isinstance(definition, ast.Assign | ast.AnnAssign):
            return node
        if definition.value is None or ast.unparse(definition.value).startswith("TypeVar"):
            return node
        return self.visit(copy.deepcopy(definition.value))

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        """An alias that has been spelt out has its own type variable."""
        self.generic_visit(node)
        return node if isinstance(node.value, ast.Name) else node.value

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        return ast.Constant(self.constants[node.attr]) if node.attr in self.constants else node

    def show(self, node: ast.AST | None) -> str:
        text = ast.unparse(self.visit(copy.deepcopy(node))) if node else ""
        return re.sub(r"'([A-Z]\w+)'", r"\1", text)

    def function(self, node: ast.FunctionDef) -> Entry:
        marks = {ast.unparse(each) for each in node.decorator_list}
        doc, returns, given = text_of(node.body), self.show(node.returns), node.args
        if "property" in marks:
            return entry(node.name, f"{node.name}: {returns}", doc)
        start = "".join(f"@{each} " for each in sorted(marks & {"abstractmethod", "classmethod"}))

        def parameter(each: ast.arg, default: ast.expr | None = None) -> str:
            text = f"{each.arg}: {self.show(each.annotation)}"
            return f"{text} = {self.show(default)}" if default else text

        plain = [each for each in given.args if each.arg not in ("self", "cls")]
        defaults = [None] * (len(plain) - len(given.defaults)) + given.defaults
        first = list(map(parameter, plain, defaults))
        last = list(map(parameter, given.kwonlyargs, given.kw_defaults))
        rest = [f"*{parameter(given.vararg)}"] if given.vararg else []
        last += [f"**{parameter(given.kwarg)}"] if given.kwarg else []

        def signature(first: list[str], last: list[str]) -> str:
            parameters = ", ".join([*first, *(rest or ["*"] * bool(last)), *last])
            return f"{start}{node.name}({parameters}) -> {returns}"

        required = [[each for each in part if " = " not in each] for part in (first, last)]
        promises = [signature(*required)]
        promises += [
            f"{node.name}, at {i}: {each}" for i, each in enumerate(first) if " = " in each
        ]
        promises += [f"{node.name}, by keyword: {each}" for each in last if " = " in each]
        return entry(node.name, signature(first, last), doc, promises)

    def members(self, kind: ast.ClassDef) -> dict[str, Entry]:
        found = {}
        for index, node in enumerate(kind.body):
            name = getattr(node, "name", name_of(node))
            if not is_public(name) or (name == "__init__" and kind.name in HANDED_OUT):
                continue
            if isinstance(node, ast.FunctionDef):
                found[name] = self.function(node)
            elif isinstance(node, ast.AnnAssign | ast.Assign):
                hint = f": {self.show(node.annotation)}" if isinstance(node, ast.AnnAssign) else ""
                value = self.show(node.value).replace("field(repr=False)", "")
                signature = f"{name}{hint} = {value}" if value else name + hint
                found[name] = entry(name, signature, text_of(kind.body[index + 1 :]))
        for base in self.hidden_bases(kind):
            found |= {name: each for name, each in self.members(base).items() if name not in found}
        return found

    def hidden_bases(self, kind: ast.ClassDef) -> Iterator[ast.ClassDef]:
        for name in map(ast.unparse, kind.bases):
            base, _ = self.definitions.get(name, (None, ""))
            if name not in self.exports and isinstance(base, ast.ClassDef):
                yield base

    def kind(self, node: ast.ClassDef) -> Entry:
        hidden = {base.name for base in self.hidden_bases(node)}
        bases = ", ".join(name for name in map(ast.unparse, node.bases) if name not in hidden)
        marks = "".join(f"@{ast.unparse(each)}\n" for each in node.decorator_list)
        signature = f"{marks}class {node.name}{f'({bases})' if bases else ''}"
        members = list(self.members(node).values())
        promises = [signature.replace("\n", " "), *self.obligations(node, members)]
        return entry(node.name, signature, text_of(node.body), promises) | {"members": members}

    def obligations(self, node: ast.ClassDef, members: list[Entry]) -> Iterator[str]:
        """What a program must give to make or extend one, which no addition may add to."""
        signatures = [each["signature"] for each in members]
        if abstract := [each["name"] for each in members if "@abstract" in each["signature"]]:
            yield f"{node.name} needs {', '.join(sorted(abstract))}"
        fields = {name_of(each): each for each in node.body if isinstance(each, ast.AnnAssign)}
        if "NamedTuple" in map(ast.unparse, node.bases):
            yield f"{node.name} is the tuple {', '.join(fields)}"
        elif node.decorator_list and any(re.match(r"\w+: .* = ", each) for each in signatures):
            needed = [name for name, field in fields.items() if not field.value and name != "_"]
            yield f"{node.name} needs {', '.join(needed) or 'nothing'}"

    def item(self, name: str) -> Entry:
        node, doc = self.definitions[name]
        if isinstance(node, ast.ClassDef):
            found = self.kind(node)
        elif isinstance(node, ast.FunctionDef):
            found = self.function(node)
        else:
            found = entry(name, f"{name} = {self.show(getattr(node, 'value', None))}", doc)
        return {"group": self.exports[name], "members": []} | found


def surface(folder: Path = BINDING / "src/retcon") -> list[Any]:
    package = Package(folder)
    return list(map(package.item, package.exports))


if __name__ == "__main__":
    print(json.dumps(surface()))
