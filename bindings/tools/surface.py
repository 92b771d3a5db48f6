"""A binding's public names, as each language's own tool prints them in JSON."""

from typing import TypedDict


class Member(TypedDict):
    name: str
    signature: str
    doc: str
    # All that a program may rely on, as lines. An addition must leave each line as it is, so an
    # optional parameter or one choice of a union has a line of its own.
    promises: list[str]


class Item(Member):
    """A type, function or constant."""

    group: str  # its namespace or module
    members: list[Member]


def promises_of(items: list[Item]) -> set[str]:
    lines = set()
    for item in items:
        lines |= {f"{item['group']}: {line}" for line in item["promises"]}
        for member in item["members"]:
            lines |= {f"{item['group']}.{item['name']}: {line}" for line in member["promises"]}
    return lines
