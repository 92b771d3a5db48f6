"""Reads the public declarations of C and C++ headers, with their comments, through libclang."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import dedent
from typing import Any

from clang import cindex  # type: ignore[import]

Cursor = Any
KINDS = {
    "record": "STRUCT_DECL CLASS_DECL CLASS_TEMPLATE CLASS_TEMPLATE_PARTIAL_SPECIALIZATION",
    "enum": "ENUM_DECL",
    "constant": "ENUM_CONSTANT_DECL",
    "member": "FIELD_DECL",
    "function": "FUNCTION_DECL FUNCTION_TEMPLATE CXX_METHOD CONSTRUCTOR DESTRUCTOR "
    "CONVERSION_FUNCTION",
    "alias": "TYPEDEF_DECL TYPE_ALIAS_DECL TYPE_ALIAS_TEMPLATE_DECL USING_DECLARATION CONCEPT_DECL",
    "value": "VAR_DECL MACRO_DEFINITION",
}
KIND_OF = {name: kind for kind, names in KINDS.items() for name in names.split()}
HIDDEN = (cindex.AccessSpecifier.PRIVATE, cindex.AccessSpecifier.PROTECTED)


@dataclass
class Declaration:
    kind: str  # one of KINDS, or "note" for a comment that stands alone
    name: str = ""
    text: str = ""  # without its body
    above: str = ""  # the comment on the lines before it
    beside: str = ""  # and the one at the end of its line
    adjoins: bool = False  # no blank line parts it from the one before
    uses: list[str] = field(default_factory=list)  # the C API's names in it, body and all
    members: list["Declaration"] = field(default_factory=list)

    @property
    def comment(self) -> str:
        return f"{self.above} {self.beside}".strip()


def plain(comment: str) -> str:
    """Without its markers, its line breaks and what it tells the linter."""
    lines = [re.sub(r"^\s*(//|/\*|\*(?!/))|\*/$", "", line) for line in comment.splitlines()]
    lines = [re.sub(r"NOLINT.*", "", line).strip() for line in lines]
    return "\n\n".join(part.replace("\n", " ") for part in "\n".join(lines).strip().split("\n\n"))


class Header:
    def __init__(self, unit: Any, path: Path, cursors: list[Cursor]):
        self.source = path.read_bytes()
        self.comments: dict[int, int] = {}  # from the start of each to its end
        whole = unit.get_extent(str(path), (0, len(self.source)))
        for token in unit.get_tokens(extent=whole):
            if token.kind == cindex.TokenKind.COMMENT:
                self.add_comment(token.extent.start.offset, token.extent.end.offset)
        self.summary = self.take(0) if 0 in self.comments else ""
        found = list(self.read_all(cursors, ""))
        notes = [(start, Declaration("note", above=self.take(start))) for start in [*self.comments]]
        notes = [note for note in notes if note[1].above and self.starts_line(note[0])]
        self.declarations = [item for _, item in sorted(found + notes, key=lambda pair: pair[0])]

    def between(self, start: int, end: int) -> str:
        return self.source[start:end].decode()

    def before_on_line(self, offset: int) -> str:
        return self.between(self.source.rfind(b"\n", 0, offset) + 1, offset)

    def starts_line(self, offset: int) -> bool:
        return not re.sub(r"\[\[\w+]]", "", self.before_on_line(offset)).strip()

    def add_comment(self, start: int, end: int) -> None:
        last = next(reversed(self.comments), None)
        if last is not None and self.starts_line(last):
            gap = self.between(self.comments[last], start)
            if re.fullmatch(r"\n *", gap) and self.source.startswith(b"//", start):
                start = last
        self.comments[start] = end

    def take(self, start: int) -> str:
        return plain(self.between(start, self.comments.pop(start)))

    def take_above(self, offset: int) -> str:
        line = offset - len(self.before_on_line(offset))
        for start, end in self.comments.items():
            if end == line - 1 and self.starts_line(start) and self.starts_line(offset):
                return self.take(start)
        return ""

    def take_beside(self, offset: int) -> str:
        start = len(self.source) - len(self.source[offset:].lstrip(b",; "))
        return self.take(start) if start in self.comments else ""

    def forget_within(self, cursor: Cursor) -> None:
        inside = range(cursor.extent.start.offset, cursor.extent.end.offset)
        self.comments = {start: end for start, end in self.comments.items() if start not in inside}

    def read_all(self, cursors: list[Cursor], scope: str) -> Iterator[tuple[int, Declaration]]:
        # `typedef struct a {...} a` and `double x, y` are each one declaration here.
        widest: list[Cursor] = []
        for cursor in sorted(cursors, key=lambda c: (c.extent.start.offset, -c.extent.end.offset)):
            if not widest or cursor.extent.start.offset >= widest[-1].extent.end.offset:
                widest.append(cursor)
        last_end = 0
        for cursor in widest:
            start = cursor.extent.start.offset
            if cursor.kind.name == "NAMESPACE" and cursor.spelling != "detail":
                inner = scope if cursor.spelling == "retcon" else f"{scope}{cursor.spelling}::"
                yield from self.read_all(list(cursor.get_children()), inner)
                continue
            if item := self.read(cursor, scope):
                item.adjoins = last_end > 0 and "\n\n" not in self.between(last_end, start)
                last_end = cursor.extent.end.offset
                yield start, item
            self.forget_within(cursor)

    def read(self, cursor: Cursor, scope: str) -> Declaration | None:
        start, end = cursor.extent.start.offset, cursor.extent.end.offset
        if cursor.kind.name == "MACRO_DEFINITION":
            start -= len(self.before_on_line(start))
        elif cursor.kind.name == "FRIEND_DECL":
            cursor = next(cursor.get_children(), cursor)
        elif cursor.kind.name == "TYPEDEF_DECL":
            named = cursor.underlying_typedef_type.get_declaration()
            if named.kind.name == "STRUCT_DECL" and named.get_definition() is not None:
                if not start <= named.extent.start.offset < end or not named.is_definition():
                    self.take_above(start)
                    return None
                cursor = named
        kind = KIND_OF.get(cursor.kind.name)
        if kind is None:
            return None
        item = Declaration(kind, "" if cursor.is_anonymous() else scope + cursor.spelling)
        item.above, item.beside = self.take_above(start), self.take_beside(end)
        item.uses = re.findall(r"\b(?:retcon|RETCON)_\w+", self.between(start, end))
        item.text = self.head(cursor, kind, start, end)
        if kind in ("record", "enum"):
            children = [child for child in cursor.get_children() if child.kind.is_declaration()]
            item.members = [member for _, member in self.read_all(children, "")]
        is_guard = cursor.kind.name == "MACRO_DEFINITION" and len(item.text.split()) == 2
        is_forward = kind == "record" and not cursor.is_definition()
        if is_guard or is_forward or cursor.access_specifier in HIDDEN or "detail::" in item.text:
            return None
        return item

    def head(self, cursor: Cursor, kind: str, start: int, end: int) -> str:
        for child in cursor.get_children() if kind == "function" else ():
            if child.kind.name == "COMPOUND_STMT":
                end = child.extent.start.offset
        indent = len(self.before_on_line(start)) - len(self.before_on_line(start).lstrip())
        text = dedent(" " * indent + self.between(start, end))
        text = re.sub(r"\s*(//.*|/\*.*?\*/)", "", text)
        if kind in ("record", "enum"):
            return re.sub(r" : public detail::\w+", "", text.partition("{")[0]).strip()
        if "[[nodiscard]] " in text or "[[" in self.before_on_line(start):
            text = text.replace("[[nodiscard]] ", "").replace("\n" + " " * 18, "\n    ")
        # A constructor's initialisers.
        return re.sub(r"\)\s+: .*", ")", text, flags=re.DOTALL).strip()


def read_headers(include: Path, paths: list[Path], *flags: str) -> dict[Path, Header]:
    source = "".join(f'#include "{path}"\n' for path in paths)
    unit = cindex.Index.create().parse(
        "all",
        [*flags, f"-I{include}"],
        [("all", source)],
        cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD,
    )
    if errors := [str(fault) for fault in unit.diagnostics if fault.severity >= fault.Error]:
        sys.exit("\n".join(errors))
    cursors: dict[str, list[Cursor]] = {}
    for cursor in unit.cursor.get_children():
        cursors.setdefault(str(cursor.location.file), []).append(cursor)
    return {path: Header(unit, path, cursors.get(str(path), [])) for path in paths}
