"""Every relative link in the project's Markdown must lead to a file, and to a heading in it."""

import re
import tempfile
import unittest
from collections import Counter
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
FENCE = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)


@cache
def anchors_of(page: Path) -> set[str]:
    """As GitHub makes them."""
    text = FENCE.sub("", page.read_text())
    anchors, seen = set(re.findall(r'<a id="(.*?)">', text)), Counter()
    for heading in re.findall(r"^#+ (.*)", text, re.MULTILINE):
        slug = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        anchors.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
        seen[slug] += 1
    return anchors


def links_of(page: Path) -> list[str]:
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text()))
    return [link for link in re.findall(r"]\(([^)\s]+)\)", prose) if "://" not in link]


def broken_links(page: Path) -> list[str]:
    def leads_somewhere(link: str) -> bool:
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        return target.exists() and (not anchor or anchor in anchors_of(target))

    return [link for link in links_of(page) if not leads_somewhere(link)]


class Links(unittest.TestCase):
    def test_each_leads_somewhere(self):
        pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
        pages += [*ROOT.glob("bindings/*/README.md"), *ROOT.glob("bindings/*/package/README.md")]
        broken = [f"{page.name}: {link}" for page in pages for link in broken_links(page)]
        self.assertEqual(broken, [], "\n".join(broken))

    def test_the_readme_lists_every_page(self):
        listed = {ROOT / link.partition("#")[0] for link in links_of(ROOT / "README.md")}
        self.assertEqual(set(ROOT.glob("docs/**/*.md")) - listed, set())

    def test_a_missing_file_or_heading_is_found(self):
        page = Path(self.enterContext(tempfile.TemporaryDirectory()), "a.md")
        page.write_text("# A `b`, c\n[1](#a-b-c) [`2`](a.md#d) [3](b.md) `[4](c.md)`\n")
        self.assertEqual(broken_links(page), ["a.md#d", "b.md"])
