"""Writes a binding's public names as a page of the manual."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from surface import Item, Member

GLOSSARY: dict[str, dict[str, str]] = json.loads(
    (Path(__file__).parents[1] / "glossary.json").read_text()
)
# The types whose entry there has another name.
ENTRIES = {
    "DisplayMode": "display",
    "EffectAction": "action",
    "MatchEvent": "event",
    "Predict": "prediction",
}
MOST_CALLS_IN_SOURCE_ORDER = 20  # more are easier to find by name


class Style(NamedTuple):
    title: str
    fence: str
    spell: Callable[[str], str]  # a member's name, from snake_case


def pascal(name: str) -> str:
    return name.title().replace("_", "")


STYLES = {
    "csharp": Style("C#", "csharp", pascal),
    "python": Style("Python", "python", str),
    "typescript": Style("TypeScript", "ts", lambda name: name[0] + pascal(name)[1:]),
}


def snake(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", name).lower()


def meaning(item: Item, member: Member, style: Style) -> str:
    """Its own comment, or else the glossary's."""
    text = GLOSSARY.get(ENTRIES.get(item["name"], snake(item["name"])), {}).get(
        snake(member["name"]), ""
    )
    spelt = re.sub(r"(?<=[`.])[a-z_]+(?=`)", lambda word: style.spell(word[0]), text)
    return " ".join((member["doc"] or spelt).split())


def section(item: Item, style: Style) -> Iterator[str]:
    yield f"### {item['name']}"
    yield f"```{style.fence}\n{item['signature']}\n```"
    if item["doc"]:
        yield item["doc"]
    if members := item["members"]:
        if sum("(" in each["signature"] for each in members) > MOST_CALLS_IN_SOURCE_ORDER:
            members = sorted(members, key=lambda each: each["name"].lower())
        cells = [(f"`{each['signature']}`", meaning(item, each, style)) for each in members]
        rows = [" | ".join(cell.replace("|", "\\|") for cell in row).rstrip() for row in cells]
        yield "\n".join(["| Member | Meaning |", "|---|---|", *(f"| {row} |" for row in rows)])


def page_of(language: str, items: list[Item]) -> str:
    style = STYLES[language]
    headings: Counter[str] = Counter()

    def link(heading: str) -> str:
        """Call it for each heading in turn, as GitHub numbers those that are alike."""
        slug = re.sub(r"[^\w-]", "", heading.lower())
        headings[slug] += 1
        return f"[{heading}](#{slug}{f'-{headings[slug] - 1}' if headings[slug] > 1 else ''})"

    contents, body = ["| In | Are |", "|---|---|"], []
    for group in sorted({item["group"] for item in items}):
        own = [item for item in items if item["group"] == group]
        own.sort(key=lambda item: (item["name"].lower(), item["name"]))
        contents.append(f"| {link(group)} | {' · '.join(link(item['name']) for item in own)} |")
        body += [f"## {group}", *(part for item in own for part in section(item, style))]
    opening = (
        "Generated from the binding's source by `python3 bindings/tools/api.py --record`. "
        f"Do not edit it. [The manual](../{language}.md) has the conventions."
    )
    return "\n\n".join([f"# {style.title} reference", opening, "\n".join(contents), *body]) + "\n"
