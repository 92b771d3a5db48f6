"""A bad file for `retcon serve` is refused with its key and cause."""

from pathlib import Path

from servers import API, KIND, SECRET, TOP, ServerTest

DEPLOY = Path(__file__).parents[2] / "deploy"
GOOD = TOP + API + KIND


class Config(ServerTest):
    def refusal(self, config: str, *flags) -> str:
        self.config.write_text(config)
        status, _, err = self.run_tool("serve", self.config, *flags)
        self.assertEqual(status, 2, err)
        self.assertIn("serve.toml", err)
        return err

    def test_each_mistake_is_named(self):
        (self.folder / "peers.toml").write_text('game = "mixer"\nticks = 1\n')
        heirs = 'game = "mixer"\nticks = 1\nmode = "relay"\nhost_migration = true\n'
        (self.folder / "heirs.toml").write_text(heirs)
        (self.folder / "short").write_text("hunter2")
        (self.folder / "zeros").write_bytes(bytes(32))
        for config, message in [
            ("thread = 2\n" + GOOD, "thread: unknown key"),
            ("threads = -1\n" + GOOD, "threads: must be an integer from 0 to 1024"),
            (GOOD.replace("127.0.0.1:0", "7000", 1), "listen: must be a numeric address"),
            (TOP + API.replace(":0", ":70000") + KIND, "api.listen: the port must be"),
            (TOP + KIND, "api: is required"),
            (TOP + API, "kind: is required"),
            (GOOD + KIND, "kind[1].name: another kind has that name"),
            (GOOD.replace("pair.toml", "absent.toml"), "kind[0].scenario: "),
            (GOOD.replace("pair.toml", "peers.toml"), 'mode: must be "server" or "relay"'),
            (GOOD.replace("pair.toml", "heirs.toml"), "host_migration: a room's clients"),
            ("max_seats = 1\n" + GOOD, "max_seats: is too few"),
            ("secret = hunter2\n" + GOOD, ":1:10: not valid TOML: Error while parsing value"),
            ("secret = 1hunter2\n" + GOOD, "not valid TOML: Error while parsing"),
            (GOOD.replace("token.key", "short"), "key_file: that file must hold exactly 32"),
            (GOOD.replace("token.key", "zeros"), "key_file: that key is all zeros"),
            (GOOD.replace("api.secret", "short"), "api.secret_file: that file must hold 16"),
            (GOOD.replace("api.secret", SECRET), "api.secret_file: cannot read that file"),
            (GOOD + "[agones]\nenabled = true\n", "agones.enabled: needs a port in the variable"),
        ]:
            with self.subTest(message):
                err = self.refusal(config)
                self.assertIn(message, err)
                self.assertNotIn(SECRET, err)
                self.assertNotIn("hunter2", err)

    def test_a_port_in_use_is_named(self):
        self.start()
        taken = self.refusal(TOP + API.replace("127.0.0.1:0", self.api) + KIND)
        self.assertIn(f"api.listen: cannot bind {self.api}: Address already in use", taken)

    def test_it_is_open_without_a_key_only_if_told(self):
        err = self.refusal('listen = "0.0.0.0:7000"\n' + API + KIND, "--check")
        self.assertIn("listen: beyond loopback, a server needs key_file", err)
        self.assertEqual(self.run_tool("serve", self.config, "--check", "--open-without-key")[0], 0)

    def test_the_defaults_are_loopback_and_no_agones(self):
        self.config.write_text('[api]\nsecret_file = "api.secret"\n' + KIND)
        self.assertIn(
            "rooms on 127.0.0.1:7000 without a key, API on 127.0.0.1:7001, Agones off",
            self.run_tool("serve", self.config, "--check")[1],
        )

    def test_the_file_for_the_fleet_is_valid(self):
        status, out, err = self.run_tool("serve", DEPLOY / "serve.toml", "--check")
        self.assertEqual(status, 0, err)
        self.assertIn("arena in server mode, 8 players at 30 Hz", out)
