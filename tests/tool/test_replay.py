"""`--record`, and `retcon replay verify`, `diff` and `info`."""

import random

import oracle
from harness import ToolTest, events, retcon, verdict
from motion import FILE, darting, steady, watched, write_track
from scenarios import event, scripted

NOTES = '# retcon scenario\ngame = "tracks"\nmode = "server"\nticks = 200\n'


class Record(ToolTest):
    def test_every_game_and_mode_verifies_to_the_state_that_was_reported(self):
        write_track(self, watched(120), darting)
        link = {"rtt_ms": 100, "jitter_ms": 10, "loss": 0.05}
        scenarios = [
            {"game": game, "mode": mode, "ticks": 120, "link": link}
            for game in ("mixer", "mixer-analog", "duel", "arena")
            for mode in ("peers", "lockstep", "relay", "server")
        ]
        for scenario in (*scenarios, watched(120, {"precision": 0.01, "snapshot_every": 3})):
            with self.subTest(scenario):
                path = self.recorded(scenario)
                machine = self.machines[-1 if scenario["mode"] == "server" else 0]
                expected = (119, machine["state"], None)
                self.assertEqual(verdict(self.answer("replay", "verify", path)), expected)
                self.assertEqual(verdict(self.answer("replay", "diff", path, path)), expected)
                self.assertEqual(self.answer("replay", "info", path)["machine"], machine["id"])

    def test_it_is_the_same_each_time_and_changes_nothing(self):
        scenario = scripted(start_tick=2**53)
        first = self.recorded(scenario).read_bytes()
        self.assertEqual(self.machines, self.sim(scenario))
        self.assertEqual(first, self.recorded(scenario).read_bytes())

    def test_it_is_of_the_lowest_machine_that_finishes_or_else_gets_furthest(self):
        kills = [event(2000 + 1500 * order, "kill", machine=m) for order, m in enumerate((0, 2, 1))]
        for count, mode, cut_off in ((1, "peers", False), (3, "peers", True), (3, "relay", True)):
            with self.subTest(count=count, mode=mode):
                keys = {"mode": mode, "players": 3, "timeout_ms": 500, "event": kills[:count]}
                path = self.recorded(scripted(**keys))
                info = self.answer("replay", "info", path)
                self.assertEqual((info["machine"], info["cut_off"]), (1, cut_off))
                answer = self.answer("replay", "verify", path)
                self.assertEqual(answer["state"], self.trace(1)[answer["tick"]]["state"])

    def test_tracks_are_found_beside_the_recording_or_by_a_flag(self):
        write_track(self, watched(40), steady)
        path = self.recorded(watched(40))
        moved = self.folder / "elsewhere"
        moved.mkdir()
        path = path.rename(moved / "match.rec")
        self.answer("replay", "verify", path)
        (self.folder / FILE).rename(moved / FILE)
        self.answer("replay", "verify", path)
        (moved / FILE).rename(moved / "renamed")
        self.assertIn("--tracks", self.answer("replay", "verify", path, status=2)["error"])
        self.answer("replay", "verify", path, "--tracks", moved / "renamed")
        write_track(self, watched(40), lambda tick: steady(tick + (tick > 25)))
        answer = self.answer("replay", "verify", path, status=1)
        self.assertEqual(verdict(answer), (25, None, "position"))


class Desyncs(ToolTest):
    def test_the_report_and_the_recordings_name_the_tick_field_and_values(self):
        for mode in ("peers", "lockstep", "relay"):
            with self.subTest(mode):
                scenario = scripted(mode=mode, machine=[{"id": 1, "bug_at_tick": 250}])
                machines = self.sim(scenario, "--record-all", self.folder / mode, status=1)
                good, bad = (self.folder / mode / f"machine-{m}.rec" for m in (0, 1))
                self.assertEqual(sorted((self.folder / mode).iterdir()), [good, bad])
                right = int(oracle.play(scenario)[250]["state"], 16)
                for found, ours in (
                    (events(machines[0], "desync")[0], right),
                    (events(machines[1], "desync")[0], right ^ 1),
                    (self.answer("replay", "diff", good, bad, status=1), right),
                    (self.answer("replay", "diff", bad, good, status=1), right ^ 1),
                    (self.answer("replay", "verify", bad, status=1), right),
                ):
                    place = found["tick"], found["entity_type"], found["field"]
                    self.assertEqual(place, (250, "mixer", "state"))
                    values = int(found["ours"], 0), int(found["theirs"], 0)
                    self.assertEqual(values, (ours, ours ^ 1))
                self.answer("replay", "verify", good)
                self.assertEqual(self.answer("replay", "info", good)["desyncs"][0]["tick"], 250)

    def test_a_leak_is_part_of_the_game_that_is_verified(self):
        leaky = scripted(mode="lockstep", options={"leak_at_tick": 100})
        path = self.recorded(leaky)
        self.assertEqual(self.answer("replay", "verify", path)["state"], self.machines[0]["state"])

    def test_diff_finds_where_inputs_part_and_compares_what_both_have(self):
        scenario = scripted(players=1, input_delay=0, player=[{"id": 0, "inputs": [[0, 1]]}])
        whole = self.recorded(scenario, "whole.rec")
        other = self.recorded(scenario | {"player": [{"id": 0, "inputs": [[0, 1], [333, 2]]}]})
        answer = self.answer("replay", "diff", whole, other, status=1)
        self.assertEqual(verdict(answer), (333, None, "state"))
        other = self.recorded(scenario | {"ticks": 400})
        answer = self.answer("replay", "diff", whole, other, status=1)
        self.assertEqual((answer["tick"], answer["differs_in"]), (399, "ending"))
        cut = self.write(whole.read_bytes()[: whole.stat().st_size // 2], "cut.rec")
        tick = self.answer("replay", "info", cut)["last_tick"]
        answer = self.answer("replay", "diff", whole, cut)
        self.assertEqual(verdict(answer), (tick, oracle.play(scenario)[tick]["state"], None))


class BadFiles(ToolTest):
    def assert_all_refuse(self, path, cause: str):
        for command in (["verify"], ["info"], ["report"], ["diff", path]):
            self.assertRegex(self.answer("replay", *command, path, status=1)["error"], cause)
            self.assertIn(path.name, self.stderr)

    def test_one_that_is_cut_off_is_read_to_its_last_whole_block(self):
        scenario = scripted()
        whole, lines, ticks = self.recorded(scenario).read_bytes(), oracle.play(scenario), []
        for size in (len(whole) // 3, len(whole) * 2 // 3, len(whole) - 1):
            answer = self.answer("replay", "verify", self.write(whole[:size], "cut.rec"))
            self.assertIs(answer["cut_off"], True)
            self.assertIn("cut off", self.stderr)
            self.assertEqual(answer["state"], lines[answer["tick"]]["state"])
            ticks.append(answer["tick"])
        self.assertTrue(0 < ticks[0] < ticks[1] < ticks[2], ticks)

    def test_a_flipped_bit_is_never_missed(self):
        whole, rng = self.recorded(scripted(ticks=200)).read_bytes(), random.Random(1)
        for at in (*range(0, 24, 3), *rng.sample(range(len(whole)), 20), len(whole) - 1):
            with self.subTest(at):
                damaged = bytearray(whole)
                damaged[at] ^= 1 << rng.randrange(8)
                self.answer("replay", "verify", self.write(bytes(damaged), "bad.rec"), status=1)
        self.assert_all_refuse(self.folder / "bad.rec", "damaged")

    def test_a_newer_format_is_refused_as_such(self):
        newer = bytearray(self.recorded(scripted(ticks=10)).read_bytes())
        newer[8] += 1
        self.assert_all_refuse(self.write(bytes(newer), "next.rec"), "newer")

    def test_what_is_no_recording_is_refused(self):
        for content in (b"", b"game = 'mixer'\n" * 9, random.Random(1).randbytes(5000)):
            self.assert_all_refuse(self.write(content, "junk.rec"), "recording")

    def test_another_game_is_described_and_compared_but_not_run(self):
        path = self.recorded_foreign(game="carts\x1b[2J", notes="map\n\x1b]0;title\x07\x9b")
        self.assertIn("another game", self.answer("replay", "verify", path, status=1)["error"])
        self.assertNotIn("\x1b", self.stderr)
        self.assertEqual(self.answer("replay", "info", path)["game"], "carts\x1b[2J")
        self.assertNotRegex(retcon("replay", "info", path).stdout, "[\x07\x1b\x9b]")
        self.assertEqual(self.answer("replay", "diff", path, path)["tick"], 199)
        answer = self.answer("replay", "diff", path, self.recorded(scripted()), status=1)
        self.assertIn("game", answer["error"])
        self.answer("replay", "verify", self.recorded_foreign(game="mixer"), status=1)

    def test_notes_are_not_trusted(self):
        for notes, cause, status in (
            ("", "no notes", 1),
            (NOTES + "options = " + "[" * 5000, "nested too deeply", 1),
            (NOTES + 'options = {file = "x", max_entities = 99999999999}', "max_entities", 1),
            (NOTES.replace("tracks", "duel"), "another game", 1),
            (NOTES + 'options.file = "/dev/zero"', "--tracks", 2),
        ):
            with self.subTest(cause):
                path = self.recorded_foreign(game="tracks", notes=notes)
                self.assertIn(cause, self.answer("replay", "verify", path, status=status)["error"])
