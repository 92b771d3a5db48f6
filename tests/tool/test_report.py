"""`retcon replay report`, and its page as Chromium shows it."""

import json
import os
import re
import subprocess
from html.parser import HTMLParser
from pathlib import Path

from harness import HANG_SECONDS, ToolTest
from scenarios import event, scripted

CHROMIUM = ["chromium-headless-shell", "--disable-gpu", "--disable-quic", "--no-first-run"]
CHROMIUM += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
CHROMIUM += ["--dump-dom"] + ["--no-sandbox"] * (os.geteuid() == 0)


class Shown(HTMLParser):
    """The elements of a page, and the text outside its scripts."""

    def __init__(self, page: str):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.cdata_elem is None:
            self.texts.append(data)


def totals(data: dict, kind: str) -> float:
    return sum(sum(series["values"]) for series in data["series"] if series["kind"] == kind)


class Report(ToolTest):
    def report(self, recording: Path) -> dict:
        """Returns the page's data."""
        self.page = Path(self.answer("replay", "report", recording)["report"])
        self.assertEqual(self.page.name, recording.name + ".html")
        return json.loads(re.search(r'id="data">(.*?)</script>', self.page.read_text(), re.S)[1])

    def test_the_figures_add_up_to_the_match(self):
        scenario = scripted(players=3, event=[event(4000, "leave", machine=2)])
        data = self.report(self.recorded(scenario))
        for kind in ("rollbacks", "resimulated"):
            self.assertAlmostEqual(totals(data, kind), self.machines[0][kind], delta=0.1)
        self.assertAlmostEqual(totals(data, "sent_bytes") / self.machines[0]["sent_bytes"], 1, 1)
        self.assertEqual([link["machine"] for link in data["links"]], [1, 2])
        self.assertTrue(100_000 < data["links"][0]["rtt_us"] < 140_000, data["links"])
        self.assertEqual(data["event_counts"]["left"], 1)

    def test_a_long_match_has_a_bounded_number_of_columns(self):
        scenario = {"game": "mixer", "tick_rate": 1, "ticks": 8000, "link": {"rtt_ms": 100}}
        data = self.report(self.recorded(scenario))
        self.assertEqual({len(series["values"]) for series in data["series"]}, {2667})

    def test_it_is_written_where_it_is_told_but_not_over_the_recording(self):
        path, page = self.recorded(scripted(ticks=60)), self.folder / "page.html"
        self.assertEqual(self.answer("replay", "report", path, "-o", page)["report"], str(page))
        self.assertNotRegex(page.read_text(), r"\b(src|href)=|url\(|@import")
        self.answer("replay", "report", path, "-o", path, status=2)
        self.answer("replay", "report", path, "-o", page / "page.html", status=2)
        self.answer("replay", "verify", path)

    def test_a_browser_plots_it_and_shows_names_as_text(self):
        names = {
            "game": "</script><img src=x onerror=alert(1)>",
            "kind": "<!--<script>",
            "field": "\"'><img src=y>&amp;",
            "notes": "</SCRIPT ></pre><img src=z>\u2028${x}",
        }
        self.report(self.recorded_foreign(**names))
        command = [*CHROMIUM, f"--user-data-dir={self.folder / 'profile'}", self.page.as_uri()]
        done = subprocess.run(command, capture_output=True, timeout=HANG_SECONDS, check=True)
        shown = Shown(done.stdout.decode())
        tags = [tag for tag, _ in shown.elements]
        self.assertEqual((tags.count("img"), tags.count("script")), (0, 2))
        for name in (names["game"], names["notes"], f"{names['kind']}.{names['field']}"):
            self.assertIn(name, shown.texts)
        plots = [keys["aria-label"].split(",")[0] for tag, keys in shown.elements if tag == "svg"]
        self.assertLessEqual({"Ping", "Traffic", "Bytes by type", "Bytes by field"}, set(plots))
        for path in (keys["d"] for tag, keys in shown.elements if tag == "path"):
            self.assertRegex(path, r"^M[-\d. MLHVZ]+$")
        self.assertIn("out_of_range", shown.texts)
