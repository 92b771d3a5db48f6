"""docstrings.py FOLDER: documents a copy of the package's source from the bindings' glossary.

The classes that mirror a C struct or enum share their comments with the other languages. This puts
those where an editor finds them.
"""

import ast
import json
import re
import sys
from pathlib import Path

GLOSSARY: dict[str, dict[str, str]] = json.loads(
    (Path(__file__).resolve().parents[2] / "glossary.json").read_text()
)


def name_of(node: ast.stmt) -> str:
    """That an assignment or an annotation is for, or else nothing."""
    match node:
        case ast.AnnAssign(target=ast.Name(name)) | ast.Assign(targets=[ast.Name(name)]):
            return name
    return ""


def text_of(nodes: list[ast.stmt]) -> str:
    """The docstring that they start with, if any."""
    match nodes:
        case [ast.Expr(ast.Constant(str(text))), *_]:
            return text
    return ""


def documented(source: str) -> str:
    additions: list[tuple[int, str]] = []  # each after a line
    for kind in ast.parse(source).body:
        if not isinstance(kind, ast.ClassDef):
            continue
        key = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", kind.name).lower()
        entry = GLOSSARY.get("prediction" if key == "predict" else key, {})
        if entry and not text_of(kind.body):
            additions.append((kind.lineno, entry[""]))
        for index, member in enumerate(kind.body):
            name = name_of(member).lower()
            if name and name in entry and not text_of(kind.body[index + 1 :]):
                additions.append((member.end_lineno or 0, entry[name]))
    lines = source.splitlines(keepends=True)
    for line, text in reversed(additions):
        lines.insert(line, f'    """{text}"""\n')
    return "".join(lines)


if __name__ == "__main__":
    for path in Path(sys.argv[1]).rglob("*.py"):
        path.write_text(documented(path.read_text()))
