"""Every figure: what it is called, its target and baselines, and how closely it is guarded."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

# By name: a number measured elsewhere, or the key of one measured in the same run.
Baselines = dict[str, float | str]

# How much worse than recorded a count may get. Runs repeat exactly, so this is room for changes
# that only shuffle which packets are lost, and for the C library's choice of code by processor.
CLOSE = 0.02
# Bullet magnifies the last bit of a sine, which differs between processors.
CHAOTIC = 0.05
# For counts of rare events, which any change of timing reshuffles.
TARGET_ONLY = math.inf
TIMED = None

# Ten times the job may cost this many times as much.
LINEAR = 12


@dataclass(frozen=True)
class Row:
    key: str
    label: str
    target: float | None = None
    baselines: Baselines = field(default_factory=dict)
    slack: float | None = CLOSE
    higher_is_better: bool = False
    by_worst: bool = False  # judged by its worst sample, and not by the mean
    # The table of docs/performance.md that holds it. With none, it is printed only if it fails.
    table: str | None = "summary"


# GekkoNet b5c6528, GGPO 7ddadef and GGRS 0.13, on equivalent inputs and links.
def libraries(*values: float) -> Baselines:
    return dict(zip(("GekkoNet", "GGPO", "GGRS"), values, strict=True))


PEER_MATCHES: dict[str, tuple[str, float, Baselines]] = {
    "perfect": ("perfect link", 600, libraries(1732, 2095, 3485)),
    "typical": ("typical link", 800, libraries(2448, 2416, 4568)),
    "bad": ("bad link", 950, libraries(3108, 2737, 5434)),
    "four": ("four players", 2400, libraries(7353, 7199, 15485)),
    "analog": ("analog input", 1650, libraries(4964, 9227, 7024)),
    "secure": ("encrypted", 2100, {}),
}

# The targets on the perfect and the lossy link.
MOTIONS: dict[str, tuple[float | None, float | None]] = {
    "bob": (7, 13),
    "swing": (24, 40),
    "wander": (24, 48),
    "crates": (None, None),
    "runners": (None, None),
    "lull": (None, None),
    "rest": (None, None),
}
LINKS = ("perfect", "lossy")

MACHINES = {
    "server.plain.host": "Server",
    "server.recorded.host": "Recording server",
    "server.plain.guest": "Client",
    "peers.plain.host": "Peer",
    "peers.recorded.host": "Recording peer",
    "peers.plain.guest": "Spectator",
}
DIMENSIONS = ("entities", "clients", "state", "length")
COSTS = ("instructions", "memory")


def peer_rows() -> Iterator[Row]:
    for name, (label, target, others) in PEER_MATCHES.items():
        yield Row(f"peers.{name}.bytes", f"Bytes a second, {label}", target, others)
    yield Row(
        "peers.skew.imbalance",
        "Imbalance of replays, %",
        10,
        libraries(47, 91, 30),
        TARGET_ONLY,
    )
    for name, steps in (("typical", 455), ("bad", 1300), ("analog", 4600)):
        label = f"Steps replayed, {PEER_MATCHES[name][0]}"
        yield Row(
            f"peers.{name}.replayed", label, 1.15 * steps, {"all three": steps}, 0.04, table="peers"
        )
    yield Row(
        "peers.bad.stalled",
        "Ticks stalled, bad link",
        2,
        {"best of three": 0.6},
        TARGET_ONLY,
        table="peers",
    )
    for key, label, limit in (
        ("seconds", "Seconds that the longest match took", 63.2),
        ("packets", "Packets a tick to each peer, at most", 1.1),
        ("largest_packet", "Largest packet, bytes", 1200),
    ):
        yield Row(f"peers.{key}", label, limit, slack=TARGET_ONLY, by_worst=True, table="peers")


def instruction_rows() -> Iterator[Row]:
    others = libraries(13900, 6700, 33900)
    yield Row("instructions.library", "Instructions in the library", 2200, others)
    yield Row("instructions.whole", "Instructions with the simulator", 4500)
    yield Row("instructions.allocations", "Allocations", 0, libraries(36, 1, 62))


def history_rows() -> Iterator[Row]:
    copies: Baselines = {"full copies": 1}
    yield Row("history.told_speedup", "Speed-up when told what changed", 10, copies, TIMED, True)
    yield Row("history.compare_speedup", "Speed-up when comparing", 1, copies, TIMED, True)
    yield Row("history.memory_ratio", "Share of the memory", 0.25, copies)
    for key, label in (
        ("baseline", "full copies"),
        ("told", "told"),
        ("compared", "compared"),
        ("told_hashed", "told and hashed"),
        ("told_grown", "told, the same runs in 160 MiB"),
        ("told_spread", "told, runs all over 160 MiB"),
    ):
        yield Row(f"history.{key}.us", f"µs a tick, {label}", slack=TIMED, table="history")


def snapshot_rows() -> Iterator[Row]:
    for motion, targets in MOTIONS.items():
        for link, target in zip(LINKS, targets, strict=True):
            key = f"snapshots.{motion}.{link}"
            yield Row(
                key,
                f"kB a second, {motion}, {link} link",
                target,
                {"plain delta": f"{key}.delta", "entropy": f"{key}.entropy"},
                CHAOTIC if motion == "crates" else CLOSE,
                table="summary" if target else "snapshots",
            )
    for link, least in zip(LINKS, (100, 90), strict=True):
        label = f"Entities that arrive, {link} link, %"
        key = f"snapshots.arrived.{link}"
        yield Row(key, label, least, {}, TARGET_ONLY, True, True, "snapshots")
    for key, label, limit in (
        ("millimetres", "Largest error on an axis, mm", 0.5),
        ("degrees", "Largest error of a rotation, degrees", 0.25),
        ("largest_packet", "Largest packet, bytes", 1200),
    ):
        yield Row(f"snapshots.{key}", label, limit, {}, TARGET_ONLY, False, True, "snapshots")


def room_rows() -> Iterator[Row]:
    yield Row("room.speedup", "Speed-up", 10, {"plain delta": 1}, TIMED, True)
    yield Row("room.growth", "Time with ten times the entities", LINEAR, slack=TIMED)
    yield Row("room.time_growth", "Time with 1,000 clients, over 100", LINEAR, slack=TIMED)
    yield Row("room.memory_growth", "Memory with 1,000 clients, over 100", LINEAR)
    for key, label, slack in (
        ("us", "µs a tick", TIMED),
        ("instructions", "Instructions a tick", CLOSE),
        ("bytes", "Bytes a tick", CLOSE),
    ):
        baseline = f"room.baseline.{key}"
        yield Row(f"room.retcon.{key}", label, None, {"plain delta": baseline}, slack)
    yield Row("room.retcon_near.us", "µs a tick if each sees what is near", slack=TIMED)
    yield Row("room.retcon.allocations", "Allocations", 0)


def feel_rows() -> Iterator[Row]:
    yield Row("feel.steady.corrections", "Corrections of a lone player, steady link", 0)
    yield Row("feel.typical.late", "Inputs that come late, %", 0.1, slack=TARGET_ONLY)
    yield Row("feel.typical.margin", "Their margin past the jitter, ticks", 2, slack=TARGET_ONLY)
    label = "Frames within 5% of the true speed"
    yield Row("feel.even_frames", f"{label}, %", 99, {}, TARGET_ONLY, True)
    yield Row("feel.even_frames_60_hz", "The same at 60 ticks a second", 99, {}, TARGET_ONLY, True)


def hit_rows() -> Iterator[Row]:
    def plain(key: str) -> Baselines:
        return {"plain rewinding": f"{key}.plain"}

    key = "hits.interpolated.differing"
    yield Row(key, "Wrong verdicts in a million grazing shots", 0, plain(key))
    for kind, label in (("guessed", "at held or fading"), ("extrapolated", "at extrapolated")):
        key = f"hits.{kind}.off"
        yield Row(
            key,
            f"Shots {label} targets judged over 1 mm off, %",
            None,
            plain(key),
            0.5,
            table="hits",
        )
    yield Row("hits.allocations", "Allocations while drawing and shooting", 0, table="hits")


def rewind_rows() -> Iterator[Row]:
    for entities in (250, 2500):
        for key, label in (("query", "a query"), ("index", "a second for the index")):
            text = f"Instructions {label}, {entities:,} entities"
            yield Row(f"rewind.{key}.{entities}", text, table="rewind")
    # Only the tree's depth should add to it.
    label = "A query with ten times the entities"
    yield Row("rewind.growth", label, 1.5, slack=TARGET_ONLY, table="rewind")


def other_rows() -> Iterator[Row]:
    yield Row("effects.violations", "Effects that break their policy", 0)
    label = "Seconds until a narrowed link's queue is gone"
    yield Row("congestion.settle", label, 2, slack=TARGET_ONLY, by_worst=True)
    for game in ("duel", "mixer", "arena"):
        yield Row(f"recordings.{game}", f"kB to record a minute of {game}", table="recordings")


def scale_rows() -> Iterator[Row]:
    """The counts are guarded, and not their ratio, which rises when the usual size gets cheaper."""
    for machine, name in MACHINES.items():
        for cost in COSTS:
            key = f"scale.{machine}.{cost}"
            yield Row(f"{key}.usual", f"{name}'s {cost} at the usual size", table="scale")
            for dimension in DIMENSIONS:
                label = f"{name}'s {cost}, ten times the {dimension}"
                # A longer match has more ticks, and these are the costs of one.
                limit = LINEAR / 10 if dimension == "length" else LINEAR
                yield Row(f"{key}.{dimension}", label, table=None)
                yield Row(f"{key}.{dimension}.growth", label, limit, {}, TARGET_ONLY, table="scale")


GROUPS = {
    "Traffic among peers": list(peer_rows()),
    "A peer's tick": list(instruction_rows()),
    "A state of 16 MiB": list(history_rows()),
    "Snapshots of 500 entities": list(snapshot_rows()),
    "A server of 250 clients": list(room_rows()),
    "Feel": [*feel_rows(), *hit_rows()],
    "A rewound ray": list(rewind_rows()),
    "Effects, congestion and recordings": list(other_rows()),
    "Ten times the size": list(scale_rows()),
}
ROWS = [row for rows in GROUPS.values() for row in rows]
