"""Starts `retcon serve` on loopback, from the binary that the variable RETCON names."""

import http.client
import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

RETCON = os.environ["RETCON"]
HANG_SECONDS = 90
KEY = b"0123456789abcdefghijklmnopqrstuv"
SECRET = "correct-horse-battery-staple"
SCENARIO = 'game = "mixer"\nmode = "server"\ntick_rate = 30\nticks = 100000\ntimeout_ms = 60000\n'
TOP = 'listen = "127.0.0.1:0"\nkey_file = "token.key"\n'
API = '[api]\nlisten = "127.0.0.1:0"\nsecret_file = "api.secret"\n'
KIND = '[[kind]]\nname = "pair"\nscenario = "pair.toml"\n'
# A test must never speak to an Agones sidecar that it did not start.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("AGONES")}


def eventually(look):
    deadline = time.monotonic() + HANG_SECONDS
    while not (found := look()):
        if time.monotonic() > deadline:
            raise AssertionError("it never happened")
        time.sleep(0.02)
    return found


class ServerTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.config = self.folder / "serve.toml"
        self.log = self.folder / "log"
        (self.folder / "token.key").write_bytes(KEY)
        (self.folder / "api.secret").write_text(SECRET + "\n")
        (self.folder / "pair.toml").write_text(SCENARIO)

    def spawn(self, *arguments, env=ENVIRONMENT, stderr=subprocess.PIPE) -> subprocess.Popen:
        command = [RETCON, *map(str, arguments)]
        process = self.enterContext(
            subprocess.Popen(command, env=env, text=True, stdout=subprocess.PIPE, stderr=stderr)
        )
        self.addCleanup(process.kill)
        return process

    def run_tool(self, *arguments) -> tuple[int, str, str]:
        process = self.spawn(*arguments)
        out, err = process.communicate(timeout=HANG_SECONDS)
        return process.returncode, out, err

    def start(self, config=TOP + API + KIND, **variables) -> subprocess.Popen:
        self.config.write_text(config)
        with self.log.open("w") as log:
            server = self.spawn("serve", self.config, env=ENVIRONMENT | variables, stderr=log)
        self.api = self.logged("api_listening")["message"]
        self.address = self.logged("listening")["message"]
        return server

    def lines(self, event: str) -> list[dict]:
        whole = map(json.loads, self.log.read_text().split("\n")[:-1])
        return [line for line in whole if line["event"] == event]

    def logged(self, event: str) -> dict:
        return eventually(lambda: self.lines(event))[0]

    def call(self, method, path, body=None, secret=SECRET, headers=None) -> tuple[int, object]:
        connection = http.client.HTTPConnection(self.api, timeout=HANG_SECONDS)
        self.addCleanup(connection.close)
        credentials = {"Authorization": f"Bearer {secret}"} if secret else {}
        connection.request(method, path, body, credentials | (headers or {}))
        response = connection.getresponse()
        text = response.read().decode()
        is_json = response.getheader("Content-Type") == "application/json"
        return response.status, json.loads(text) if is_json else text

    def create(self, kind="pair") -> int:
        status, room = self.call("POST", "/rooms", json.dumps({"kind": kind}))
        self.assertEqual(status, 201, room)
        return room["id"]

    def rooms(self) -> list[dict]:
        return self.call("GET", "/rooms")[1]["rooms"]

    def metric(self, name: str) -> float:
        lines = self.call("GET", "/metrics")[1].splitlines()
        return float(dict(line.rsplit(" ", 1) for line in lines)[name])

    def stop(self, server: subprocess.Popen):
        server.terminate()
        self.assertEqual(server.wait(HANG_SECONDS), 0, self.log.read_text())
