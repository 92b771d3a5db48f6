#!/usr/bin/python3
"""Draws the plots of docs/performance.md from the recorded figures.

It runs on Debian's own Python, for which python3-matplotlib is installed.
"""

import importlib
from pathlib import Path
from typing import Any

from catalogue import COSTS, DIMENSIONS, LINEAR, LINKS, MACHINES, MOTIONS, PEER_MATCHES, ROWS
from ledger import Figures, read_record
from tables import baselines_of

# By name, so that mypy passes whether or not it is installed.
pyplot = importlib.import_module("matplotlib.pyplot")

IMAGES = Path(__file__).parent.parent / "docs" / "images"
BY_KEY = {row.key: row for row in ROWS}
OURS = "#1f6feb"
OTHERS = ["#6e7781", "#a0a8b1", "#d0d7de"]
TARGET = "#cf222e"


def draw_bars(axes: Any, keys: dict[str, str], figures: Figures) -> None:
    """A group for each label: Retcon's figure with its target, and then its baselines."""
    names = list(BY_KEY[next(iter(keys.values()))].baselines)
    height = 0.8 / (1 + len(names))
    colours = dict(zip(["Retcon", *names], [OURS, *OTHERS], strict=False))
    for place, key in enumerate(keys.values()):
        row = BY_KEY[key]
        values = {"Retcon": figures[key].mean, **baselines_of(row, figures)}
        for index, (name, value) in enumerate(values.items()):
            label = name if place == 0 else None
            axes.barh(place + index * height, value, height, color=colours[name], label=label)
        if row.target is not None:
            label = "target" if place == 0 else None
            axes.vlines(row.target, place - height * 0.7, place + height * 0.7, TARGET, label=label)
    axes.set_yticks([place + 0.4 - height / 2 for place in range(len(keys))], list(keys))
    axes.set_ylim(len(keys) - 0.1, -0.3)


def plot_peers(figures: Figures) -> Any:
    plot, (traffic, cost) = pyplot.subplots(1, 2, figsize=(8, 3), width_ratios=(2, 1))
    keys = {label: f"peers.{name}.bytes" for name, (label, *_) in PEER_MATCHES.items()}
    draw_bars(traffic, keys, figures)
    traffic.set_xlabel("bytes a second from each peer")
    traffic.legend(frameon=False, loc="upper right")
    draw_bars(cost, {"": "instructions.library"}, figures)
    cost.set_xlabel("instructions a tick")
    cost.set_yticks([])
    return plot


def plot_snapshots(figures: Figures) -> Any:
    plot, panels = pyplot.subplots(1, 2, figsize=(8, 3.2), sharex=True, sharey=True)
    for axes, link in zip(panels, LINKS, strict=True):
        draw_bars(axes, {motion: f"snapshots.{motion}.{link}" for motion in MOTIONS}, figures)
        axes.set_xlabel(f"kB a second, {link} link")
    panels[1].legend(frameon=False, loc="lower right")
    return plot


def plot_growth(figures: Figures) -> Any:
    plot, panels = pyplot.subplots(1, 2, figsize=(8, 2.8), sharey=True)
    colours = ["#0a3069", "#1f6feb", "#9ecbff", "#7d4e00", "#d4a72c", "#f5dd8f"]
    width = 0.8 / len(MACHINES)
    for axes, cost in zip(panels, COSTS, strict=True):
        for index, (machine, name) in enumerate(MACHINES.items()):
            heights = [figures[f"scale.{machine}.{cost}.{each}.growth"].mean for each in DIMENSIONS]
            places = [place + (index + 0.5) * width - 0.4 for place in range(len(DIMENSIONS))]
            axes.bar(places, heights, width, color=colours[index], label=name)
        axes.hlines([LINEAR, LINEAR / 10], [-0.45, 2.55], [2.45, 3.45], TARGET, label="target")
        axes.set_xticks(range(len(DIMENSIONS)), DIMENSIONS)
        axes.set_xlabel("with ten times the")
        axes.set_title("instructions a tick" if cost == "instructions" else "bytes reserved")
    panels[0].set_ylabel("times the usual")
    panels[1].legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return plot


def main() -> None:
    pyplot.switch_backend("svg")
    pyplot.rcParams.update(
        {
            "font.size": 9,
            "axes.titlesize": 9,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "figure.constrained_layout.use": True,
            "svg.fonttype": "none",
            "svg.hashsalt": "retcon",  # or each run would give the same picture other ids
        }
    )
    figures = read_record().runs["whole"]
    plots = {"peers": plot_peers, "snapshots": plot_snapshots, "growth": plot_growth}
    for name, draw in plots.items():
        draw(figures).savefig(IMAGES / f"performance-{name}.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
