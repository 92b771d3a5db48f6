"""The API, logs, metrics and draining of `retcon serve`, and `retcon load` against it."""

import json
import random
import select
import socket
from pathlib import Path

from servers import API, HANG_SECONDS, KEY, KIND, SCENARIO, SECRET, TOP, ServerTest, eventually


class Serve(ServerTest):
    def load(self, *arguments):
        where = ("--server", self.address, "--api", self.api)
        return self.spawn("load", self.config, *where, "--json", *arguments)

    def play(self, room: int, machine: int):
        token = self.folder / f"{machine}.token"
        seat = ("--room", room, "--machine", machine)
        status, _, err = self.run_tool(
            "token", "--key", self.folder / "token.key", *seat, "--expires-in", 600, "-o", token
        )
        self.assertEqual(status, 0, err)
        where = ("--listen", "127.0.0.1:0", "--peer", f"server={self.address}")
        scenario = self.folder / "pair.toml"
        return self.spawn(
            "play", scenario, "--machine", machine, *where, "--token", token, "--wait", 0, "--json"
        )

    def test_the_api_creates_lists_and_closes_rooms(self):
        server = self.start(TOP + "max_rooms = 2\n" + API + KIND)
        first, second = self.create(), self.create()
        full = self.call("POST", "/rooms", '{"kind": "pair"}')
        self.assertEqual(full, (503, {"error": "max_rooms is 2"}))
        listed = {(room["id"], room["kind"], room["seats"]) for room in self.rooms()}
        self.assertEqual(listed, {(first, "pair", 2), (second, "pair", 2)})
        self.assertEqual(self.call("DELETE", f"/rooms/{first}")[0], 202)
        eventually(lambda: [room["id"] for room in self.rooms()] == [second])
        self.assertEqual(self.call("DELETE", f"/rooms/{first}")[0], 404)
        self.assertEqual(self.metric('retcon_rooms_ended_total{ending="closed"}'), 1)
        self.assertEqual(self.logged("room_closed")["room"], first)
        self.stop(server)

    def test_bad_requests_change_nothing_and_no_secret_is_logged(self):
        server = self.start()
        room = self.create()
        body = '{"kind": "pair"}'
        calls = [("POST", "/rooms", body), ("DELETE", f"/rooms/{room}"), ("GET", "/metrics")]
        for secret in (None, SECRET[:-1], SECRET + "x"):
            self.assertEqual([self.call(*call, secret=secret)[0] for call in calls], [401] * 3)
        self.assertEqual(self.call("GET", "/health", secret=None), (200, {"status": "serving"}))
        for bad in ("", "[" * 1000, '{"kind": 1}', '{"kind": "x"}', '{"kind": "pair", "x": 1}'):
            status, answer = self.call("POST", "/rooms", bad)
            self.assertEqual(status, 400)
            self.assertIn("kind", answer["error"])
        self.assertEqual(self.call("POST", "/rooms", body + " " * 2000)[0], 413)
        packed = self.call("POST", "/rooms", body, headers={"Content-Encoding": "gzip"})
        self.assertEqual(packed, (400, {"error": "Content-Encoding is not supported"}))
        self.assertEqual(self.call("GET", "/health", headers={"Range": "bytes=-,-,1-0"})[0], 400)
        padding = {f"X-{number}": "x" * 1000 for number in range(17)}
        try:
            self.assertEqual(self.call("POST", "/rooms", body, headers=padding)[0], 400)
        except ConnectionError:
            self.assertIsNone(server.poll())
        self.assertEqual([each["id"] for each in self.rooms()], [room])
        self.stop(server)
        for secret in (SECRET[:-1], KEY.decode(), KEY.hex()):
            self.assertNotIn(secret, self.log.read_text())

    def connect(self, sent=b"") -> socket.socket:
        host, port = self.api.split(":")
        own = self.enterContext(socket.create_connection((host, int(port)), HANG_SECONDS))
        own.sendall(sent)
        return own

    def test_slow_connections_hold_up_no_other(self):
        server = self.start()
        head = (
            f"POST /rooms HTTP/1.1\r\nAuthorization: Bearer {SECRET}\r\nContent-Length: 16\r\n\r\n"
        )
        request = head.encode() + b'{"kind": "pair"}'
        # More than the server keeps: silent, stopped in the head, and stopped in the body.
        slow = [self.connect(request[:size]) for size in (0, 20, len(request) - 1) * 100]
        self.assertEqual(self.call("GET", "/health"), (200, {"status": "serving"}))
        self.assertEqual(slow[0].recv(1), b"")
        # The newest is still waited for, so the answer above did not wait for it.
        self.assertEqual(select.select([slow[-1]], [], [], 0)[0], [])
        slow[-1].sendall(request[-1:])
        self.assertTrue(slow[-1].recv(100).startswith(b"HTTP/1.1 201"))
        self.assertEqual(len(self.rooms()), 1)
        self.stop(server)

    def test_the_manuals_client_plays_arena(self):
        arena = (Path(__file__).parents[2] / "deploy" / "arena.toml").read_text()
        (self.folder / "pair.toml").write_text(
            arena.replace("36000", "20") + "timeout_ms = 60000\n"
        )
        self.start()
        room = self.create()
        players = [self.play(room, machine) for machine in range(8)]
        states = set()
        for player in players:
            out, err = player.communicate(timeout=HANG_SECONDS)
            self.assertEqual(player.returncode, 0, err)
            states.add(json.loads(out)["machines"][0]["state"])
        self.assertEqual(len(states), 1)
        self.assertEqual(self.logged("room_finished")["room"], room)

    def test_a_name_stays_text_in_the_log(self):
        name = 'a"}\n{"event":"x\x1b[2J%v{}é'
        self.start(TOP + API + KIND.replace('"pair"', json.dumps(name)))
        self.create(name)
        self.assertEqual(self.logged("room_created")["message"], name)
        self.assertNotIn("\x1b", self.log.read_text())

    def test_junk_is_counted_and_never_answered(self):
        self.start()
        host, port = self.address.split(":")
        draw = random.Random(1)
        with socket.socket(type=socket.SOCK_DGRAM) as own:
            own.bind((host, 0))
            for size in range(0, 1500, 30):
                own.sendto(draw.randbytes(size), (host, int(port)))
        eventually(lambda: self.metric("retcon_received_packets_total") == 50)
        self.assertEqual(self.metric("retcon_refused_packets_total"), 50)
        self.assertEqual(self.metric("retcon_sent_packets_total"), 0)

    def test_a_match_finishes_while_the_server_drains(self):
        (self.folder / "pair.toml").write_text(SCENARIO.replace("100000", "30") + "secure = true\n")
        server = self.start()
        room = self.create()
        players = [self.play(room, 0)]
        eventually(lambda: self.rooms()[0]["clients"] == 1)
        server.terminate()
        self.logged("draining")
        self.assertEqual(self.call("GET", "/health"), (200, {"status": "draining"}))
        self.assertEqual(self.call("POST", "/rooms", '{"kind": "pair"}')[0], 503)
        players.append(self.play(room, 1))
        for player in players:
            out, err = player.communicate(timeout=HANG_SECONDS)
            self.assertEqual(json.loads(out)["machines"][0]["status"], "finished", err)
        self.assertEqual(server.wait(HANG_SECONDS), 0)
        self.assertEqual(self.logged("room_finished")["room"], room)

    def test_draining_has_a_limit(self):
        server = self.start(TOP + "drain_ms = 50\n" + API + KIND)
        load = self.load("--seconds", 600)
        self.logged("joined")
        self.assertIsNone(load.poll())
        self.stop(server)
        self.assertEqual(len(self.lines("room_closed")), 1)

    def test_load_fills_rooms_of_a_server_without_a_key(self):
        server = self.start('listen = "127.0.0.1:0"\n' + API + KIND)
        self.assertEqual(self.logged("no_key")["level"], "warning")
        load = self.load("--rooms", 3, "--seconds", 1, "--threads", 2)
        out, err = load.communicate(timeout=HANG_SECONDS)
        self.assertEqual(load.returncode, 0, err)
        report = json.loads(out)
        self.assertEqual((report["rooms"], report["clients"], report["playing"]), (3, 6, 6))
        for figure in ("rooms_per_core", "tick_median_ms", "received_per_client_second"):
            self.assertGreater(report[figure], 0, figure)
        self.assertEqual(report["kept_up"], report["received_per_client_second"] >= 27)
        resident = report["resident_bytes"]
        self.assertEqual(
            (len(resident), resident[-1] - resident[0]), (11, report["memory_growth_bytes"])
        )
        eventually(lambda: self.rooms() == [])
        self.stop(server)
