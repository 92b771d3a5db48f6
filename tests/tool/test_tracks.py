"""The game `tracks`: what a client learns is compared with the file that the server read."""

import json
import random

from harness import ToolTest, retcon
from motion import FILE, degrees_between, watched
from scenarios import TYPICAL, event

GOOD = '{"tick": 0, "entities": [[7, 1.5, 0, -2.25], [8, 0, 0, 0, 0, 0, 0, 1]]}'


def motion(count: int, ticks: int) -> list[list[list]]:
    """Entities that drift, turn, rest, jump to the edge of the world, vanish and come back."""
    rng = random.Random(1)
    ids = [0, 2**53, 2**53 - 1, *rng.sample(range(1, 2**40), count - 3)]
    places = {key: [rng.uniform(-4000, 4000) for _ in range(3)] for key in ids}
    lines = []
    for tick in range(ticks):
        rows = []
        for index, key in enumerate(ids):
            if index % 5 == 1 and (tick + index) % 11 < 2:
                continue
            if index % 5 != 2:
                places[key] = [axis + rng.uniform(-1, 1) for axis in places[key]]
            at_edge = index % 5 == 3 and tick % 9 == 4
            place = [4096, -4096, 4095.9996] if at_edge else places[key]
            turns = index % 2 == 1 or (index % 10 == 4 and tick % 8 < 4)
            rows.append([key, *place, *([rng.gauss(0, 1) for _ in range(4)] if turns else [])])
        rng.shuffle(rows)
        lines.append(rows)
    return lines


def second_line(entities: str, rest: str = "") -> str:
    return f'{{"tick": 1, "entities": {entities}{rest}}}'


# The line that follows a good one, and part of the cause.
BAD_LINES = [
    ('{"tick": 1, "entities": [[7, 0, 0', "not valid JSON"),
    (second_line("[]") + " {}", "not valid JSON at column 29"),
    (second_line("[]") + "\0 more", "zero byte"),
    ("[1]", "must be an object"),
    ('{"tick": 2, "entities": []}', "tick must be 1, not 2"),
    ('{"tick": "1", "entities": []}', "tick must be 1, not a string"),
    ('{"entities": []}', "tick is missing"),
    ('{"tick": 1}', "entities is missing"),
    (second_line("[]", ', "tick": 1'), "given twice"),
    (second_line("[]", ', "teleport": []'), 'unknown key "teleport"'),
    (second_line("null"), "a list of rows, not null"),
    (second_line("[7, 0, 0, 0]"), "entities[0] must be a row"),
    (second_line('[{"id": 7}]'), "not an object"),
    (second_line("[[7, 0, 0, 0], [9, 0, 0, 0], [7, 1, 1, 1]]"), "duplicate id 7"),
    (second_line("[[7.5, 0, 0, 0]]"), "whole number from 0 to 2^53, not 7.5"),
    (second_line("[[-1, 0, 0, 0]]"), "whole number"),
    (second_line(f"[[{2**53 + 1}, 0, 0, 0]]"), f"not {2**53 + 1}"),
    (second_line("[[true, 0, 0, 0]]"), "not true"),
    (
        second_line("[[7, 0, 0, 0], [8, 0, 4096.5, 0]]"),
        "entities[1]: y must be a number from -4096",
    ),
    (second_line("[[7, NaN, 0, 0]]"), "x must be a number from -4096 to 4096, not NaN"),
    (second_line("[[7, 0, 0, -Infinity]]"), "not Infinity"),
    (second_line("[[7, 0, 0, 0, 0, NaN, 0, 1]]"), "quaternion must hold finite numbers"),
    (second_line("[[7, 1e999, 0, 0]]"), "overflow"),
    (second_line("[[7, 0, 0]]"), "not 3"),
    (second_line("[[7, 0, 0, 0, 0, 0, 0, 1, 0]]"), "not 9"),
    (second_line("[[7, 0, 0, 0, 0, 0, 0, 0]]"), "quaternion is zero"),
    (second_line("[[7, 0, 0, 0]]", ', "teleported": [8]'), "id 8 is not among"),
    (second_line("[[7, 0, 0, 0]]", ', "teleported": 7'), "a list of ids"),
    (second_line("[" * 100_000), "nested"),
    (" " * (2**24 + 1), "16 MiB"),
]


class Tracks(ToolTest):
    def record(self, lines: list[list[list]], start_tick: int = 0):
        numbered = ({"tick": tick, "entities": rows} for tick, rows in enumerate(lines, start_tick))
        self.write("".join(json.dumps(line) + "\n" for line in numbered), FILE)

    def learnt(self, scenario: dict, lines: list[list[list]], machine: int = 0) -> dict[int, set]:
        """Checks each row of the machine's snapshots, and returns the ids of each tick."""
        start = scenario.get("start_tick", 0)
        bound = scenario["options"].get("precision", 0.001) / 2
        ids = {}
        for line in self.trace_lines(machine):
            self.assertEqual(line["type"], "snapshot")
            truth = {row[0]: row for row in lines[min(line["tick"] - start, len(lines) - 1)]}
            for row in line["entities"]:
                true_row = truth[row[0]]
                self.assertEqual(len(row), len(true_row))
                error = max(abs(a - b) for a, b in zip(row[1:4], true_row[1:4], strict=True))
                self.assertLessEqual(error, bound + 1e-11, (row, true_row))
                if len(row) == 8:
                    self.assertLessEqual(degrees_between(row[4:], true_row[4:]), 0.25)
            ids.setdefault(line["tick"], set()).update(row[0] for row in line["entities"])
        return ids

    def assert_refused(self, text: str | bytes, line: int, cause: str, **options):
        path = self.write(text, FILE)
        done = retcon("sim", self.write(watched(1, options)))
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        self.assertIn(f"{path}:{line}: ", done.stderr)
        self.assertIn(cause, done.stderr)

    def test_every_entity_arrives_at_every_tick_within_the_precision(self):
        lines = motion(150, 30)
        for precision, start in ((0.001, 0), (0.3, 2**53), (1e-5, 7)):
            with self.subTest(precision):
                self.record(lines, start)
                scenario = watched(35, {"precision": precision}, start_tick=start)
                _, server = self.sim(scenario)
                # After the last line nothing moves.
                expected = enumerate(lines + lines[-1:] * 5, start)
                self.assertEqual(
                    self.learnt(scenario, lines),
                    {tick: {row[0] for row in rows} for tick, rows in expected},
                )
                self.assertLessEqual(server["largest_packet"], 1200)
                self.assertEqual(self.trace("server")[0]["inputs"], [[]])

    def test_loss_a_late_join_and_a_budget_never_make_a_row_wrong(self):
        lines = motion(150, 80)
        self.record(lines)
        for keys in ({}, {"client_bytes_per_second": 6000}):
            with self.subTest(keys):
                joins = [event(1500, "join", machine=1)]
                link = TYPICAL | {"loss": 0.2, "duplicate": 0.1}
                scenario = watched(80, spectators=1, link=link, event=joins, **keys)
                *clients, server = self.sim(scenario)
                for client in clients:
                    seen = set().union(*self.learnt(scenario, lines, client["id"]).values())
                    self.assertEqual((len(seen), client["state"]), (150, server["state"]))
        on_the_wire = server["sent_bytes"] + 28 * server["sent_packets"]
        self.assertLess(on_the_wire, 1.1 * 6000 * sum(client["seconds"] for client in clients))

    def test_snapshots_can_be_sparse(self):
        lines = motion(20, 60)
        self.record(lines, 5)
        scenario = watched(40, {"snapshot_every": 3}, start_tick=5)
        self.sim(scenario)
        self.assertEqual(sorted(self.learnt(scenario, lines)), list(range(5, 45, 3)))

    def test_a_teleport_and_a_comeback_are_part_of_the_state(self):
        def final_state(*lines: str) -> str:
            self.write("\n".join([GOOD, *lines]), FILE)
            return self.sim(watched(4))[0]["state"]

        stays, last = second_line("[[7, 0, 0, 0]]"), '{"tick": 2, "entities": [[7, 0, 0, 0]]}'
        jumps = second_line("[[7, 0, 0, 0]]", ', "teleported": [7]')
        states = {final_state(line, last) for line in (stays, jumps, second_line("[]"))}
        self.assertEqual(len(states), 3)

    def test_all_options_are_accepted(self):
        self.write(GOOD, FILE)
        for display in ("interpolate", "extrapolate"):
            options = {
                "display": display,
                "interpolation_delay_ms": 150,
                "extrapolation_window_ms": 500,
                "compensation_window_ms": 3000,
                "claim_tolerance": 0.25,
                "radius": 1,
                "trace_frames": False,
                "max_entities": 2,
            }
            self.sim(watched(3, options))
            self.assertEqual(len(self.trace_lines(0)[-1]["entities"]), 2)

    def test_other_spellings_of_a_file_read_the_same(self):
        def snapshots(text: str) -> list[dict]:
            self.write(text, FILE)
            self.sim(watched(3))
            return self.trace_lines(0)

        second = second_line("[[7, 2, 0, 0]]")
        clean = snapshots(f"{GOOD}\n{second}\n")
        for text in (
            f"{GOOD}\n{second}",
            f"\ufeff{GOOD}\r\n{second}\r\n",
            f"\ufeff\n{GOOD}\n \t\r\n\n{second}\n\n",
            GOOD + '\n{"teleported": [], "entities": [[7.0, 2e0, -0, 0.0]], "tick": 1.0}',
        ):
            with self.subTest(text):
                self.assertEqual(snapshots(text), clean)

    def test_a_bad_line_is_refused_with_its_number_and_cause(self):
        for line, cause in BAD_LINES:
            with self.subTest(line[:80]):
                self.assert_refused(f"{GOOD}\n\n{line}\n", 3, cause)

    def test_a_bad_file_as_a_whole(self):
        self.assert_refused("\n", 1, "empty")
        self.assert_refused(GOOD.encode("utf-16"), 1, "UTF-8")
        self.assert_refused(GOOD, 1, "2 entities are more than max_entities", max_entities=1)
        after_the_end = "\n".join([GOOD, second_line("[]"), '{"tick": 2, "entities": []}', "?"])
        self.assert_refused(after_the_end, 4, "not valid JSON")
