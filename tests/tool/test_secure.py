"""`secure`, `--key`, `--token` and `retcon token`."""

import stat
import struct
import time

from harness import ToolTest, retcon
from scenarios import TYPICAL, scripted

KEY = b"no report may ever show this key"


class Secure(ToolTest):
    def setUp(self):
        super().setUp()
        self.key, self.token = self.write(KEY, "studio.key"), self.folder / "seat.token"

    def assert_refused(self, arguments: list, cause: str):
        done = retcon(*arguments)
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertIn(cause, done.stderr)
        self.assertNotIn("ever show", done.stderr + done.stdout)

    def test_a_secure_match_is_the_same_match_in_longer_packets(self):
        scenario = scripted(ticks=300, link=TYPICAL)
        plain = self.sim(scenario)[0]
        machines = self.sim(scenario | {"secure": True})
        self.assert_as_offline(scenario, *machines)
        sealed = machines[0]
        sizes = [machine["sent_bytes"] / machine["sent_packets"] for machine in (plain, sealed)]
        self.assertAlmostEqual(sizes[1] - sizes[0], 22, delta=1.5)
        self.assertEqual(self.sim(scenario | {"secure": True}), machines)

    def test_a_token_holds_its_claims_and_only_its_owner_can_read_it(self):
        before = int(time.time())
        flags = ["--room", 2**64 - 1, "--machine", 3, "--user", 7, "--expires-in", 90]
        answer = self.answer("token", "--key", self.key, *flags, "-o", self.token)
        *head, issued, _, expires = struct.unpack_from("<4sBQiQq32sq", self.token.read_bytes())
        self.assertEqual(head, [b"RTCT", 1, 2**64 - 1, 3, 7])
        self.assertTrue(before <= issued <= time.time())
        self.assertEqual((expires, answer["expires"]), (issued + 90, issued + 90))
        self.assertEqual(stat.S_IMODE(self.token.stat().st_mode), 0o600)

    def test_token_names_what_is_wrong(self):
        good = {"--key": self.key, "--machine": 0, "-o": self.token}
        for change, cause in (
            ({"--key": self.write(KEY + b"\n", "long.key")}, "a key is 32 raw bytes"),
            ({"--key": self.write(KEY[:-1], "short.key")}, "has 31"),
            ({"--key": self.folder}, "Is a directory"),
            ({"--machine": 1024}, "--machine"),
            ({"--room": -1}, "--room"),
            ({"--expires-in": 0}, "--expires-in"),
            ({"-o": self.key}, "the key's file"),
            ({"-o": self.key / "x"}, "Not a directory"),
        ):
            with self.subTest(change):
                flags = [word for pair in (good | change).items() for word in pair]
                self.assert_refused(["token", *flags], cause)

    def test_play_never_goes_on_without_its_secret(self):
        self.answer("token", "--key", self.key, "--machine", 1, "-o", self.token)
        path = self.write(scripted(ticks=10, secure=True))
        for flags, cause in (
            ([], "needs --key"),
            (["--key", self.folder / "absent"], "No such file"),
            (["--key", self.token], "32 raw bytes"),
            (["--token", self.key], "173 raw bytes"),
            (["--token", self.write(bytes(173), "zeros")], "not a token"),
            (["--token", self.token], "it is for machine 1, not 0"),
        ):
            with self.subTest(flags):
                command = ["play", path, "--machine", 0, "--listen", "127.0.0.1:0"]
                self.assert_refused(command + flags, cause)
