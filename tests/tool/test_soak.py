import json

from harness import ToolTest, retcon


class Soak(ToolTest):
    def test_a_short_run_covers_every_kind_of_match_and_trouble(self):
        answer = self.answer("soak", "--seeds", "1001-1024", "--threads", 2)
        self.assertEqual(answer.pop("failures"), [])
        modes = answer.pop("modes")
        self.assertLess(answer.pop("rejoins_anew"), answer["rejoins_admitted"])
        self.assertEqual((answer["matches"], sum(modes.values())), (24, 24))
        self.assertEqual([name for name, count in (answer | modes).items() if not count], [])

    def test_plays_each_game(self):
        for game in ("mixer-analog", "duel", "arena"):
            answer = self.answer("soak", "--seeds", 3, "--game", game, "--mode", "relay")
            self.assertEqual((answer["modes"]["relay"], answer["finished_matches"]), (1, 1))

    def test_a_planted_bug_fails_and_the_command_that_is_printed_repeats_it(self):
        flags = ("--seeds", "5-7", "--mode", "peers", "--leak-at-tick", 20)
        answer = self.answer("soak", *flags, status=1)
        failures = answer["failures"]
        self.assertEqual({failure["fault"] for failure in failures}, {"disagreement"})
        for failure in failures:
            self.assertIn("seed {seed}: {fault}: {problem}\n".format(**failure), self.stderr)
        command = self.stderr.split("again: retcon ")[1].split()
        self.assertEqual(self.answer("soak", *flags, "--threads", 3, status=1), answer)

        again = self.answer(*command[:-1], self.traces, status=1)
        self.assertEqual(again["failures"], failures[:1])
        story = (self.traces / "story.txt").read_text()
        self.assertIn(f"seed {failures[0]['seed']}, mode peers", story)
        self.assertIn(failures[0]["problem"].split(": ", 1)[1], story)
        self.assertEqual([line["tick"] for line in self.trace(0)[:100]], list(range(100)))

    def test_the_summary_gives_the_counts(self):
        done = retcon("soak", "--seeds", "1-2", "--mode", "lockstep")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertRegex(done.stdout, r"(?s)^matches +2 \(0 peers, 2 lockstep.*\nfailed +0\n$")

    def test_refuses_bad_flags(self):
        for flags, cause in [
            (["--seeds", "9-3"], "--seeds: must be an integer from 9"),
            (["--seeds", "-3"], "--seeds: must be an integer from 0"),
            (["--seeds", "1-"], "--seeds: must be an integer from 1"),
            (["--mode", "mesh"], "--mode: must be peers"),
            (["--game", "tracks"], "--game: must be mixer"),
            (["--game", "duel", "--leak-at-tick", 1], "is for the mixer games"),
            (["--threads", 0], "--threads"),
            (["--trace", self.traces], "just one seed"),
            (["--seeds", 1, "--trace", self.write("") / "traces"], "--trace"),
        ]:
            with self.subTest(flags):
                done = retcon("soak", *flags, "--json")
                self.assertEqual(done.returncode, 2)
                self.assertIn(cause, json.loads(done.stdout)["error"])
