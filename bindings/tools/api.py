"""Holds each binding's public names against its api.txt, and its reference page against the source.

A program written against a release must work with every later one. So a line may be added to a
record, but none may change or go. TypeScript is read from its package, so build that first.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from reference_page import STYLES, page_of
from surface import Item, promises_of

BINDINGS = Path(__file__).resolve().parent.parent
ROOT = BINDINGS.parent


def surface_of(language: str, build: Path) -> list[Item]:
    built = build / "bindings" / language
    command: list[str | Path]
    if language == "typescript":
        command = [built / "node/bin/node", built / "out/tools/surface.js", built]
    else:
        command = [
            sys.executable,
            "-B",
            BINDINGS / language / f"tools/{language}_surface.py",
            built,
        ]
    items: list[Item] = json.loads(subprocess.check_output(command))
    return items


def text_of(path: Path) -> str:
    return path.read_text() if path.exists() else ""


def hold(language: str, items: list[Item], root: Path, record: bool) -> list[str]:
    """Returns what is wrong. With `record` it takes in what is new, unless there is a break."""
    listing, page = root / f"bindings/{language}/api.txt", root / f"docs/reference/{language}.md"
    was, now = set(text_of(listing).splitlines()), promises_of(items)
    if was - now:
        return [f"a break, as this has gone or changed: {line}" for line in sorted(was - now)]
    if record:
        listing.write_text("".join(f"{line}\n" for line in sorted(now)))
        page.write_text(page_of(language, items))
        return []
    faults = [f"not recorded: {line}" for line in sorted(now - was)]
    if text_of(page) != page_of(language, items):
        faults.append(f"{page.relative_to(root)} is stale")
    return faults and [*faults, f"run: python3 bindings/tools/api.py --record {language}"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", help=f"of {', '.join(STYLES)}; by default all")
    parser.add_argument("--record", action="store_true", help="take in what is new")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build's folder")
    arguments = parser.parse_args()
    if unknown := set(arguments.languages) - STYLES.keys():
        parser.error(f"there is no binding for {unknown.pop()}")
    faults = []
    for language in arguments.languages or STYLES:
        items = surface_of(language, arguments.build.resolve())
        faults += [
            f"{language}: {fault}" for fault in hold(language, items, ROOT, arguments.record)
        ]
    print("\n".join(faults) or "The API is as recorded.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
