"""`retcon play` between real processes on the loopback interface."""

import contextlib
import json
import signal
import socket
import subprocess
import time

import oracle
from harness import HANG_SECONDS, RETCON, ToolTest, departures, events, retcon, seat_changes
from motion import assert_judged_as_drawn, darting, drawn, write_track
from scenarios import event, scripted


def bind(host: str) -> socket.socket:
    bound = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM)
    bound.bind((host, 0))
    return bound


def address_of(bound: socket.socket) -> str:
    host, port = bound.getsockname()[:2]
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def short(**keys) -> dict:
    return scripted(**{"tick_rate": 200, "ticks": 150} | keys)


class Play(ToolTest):
    def seat(self, *machines, host: str = "127.0.0.1"):
        """Finds a free port for each machine."""
        with contextlib.ExitStack() as stack:
            self.addresses = {m: address_of(stack.enter_context(bind(host))) for m in machines}

    def start(self, scenario: dict, machine, peers=(), flags=()) -> subprocess.Popen:
        path = self.write(scenario, f"scenario-{machine}.toml")
        command = [RETCON, "play", path, "--json", "--trace", self.traces, "--machine", machine]
        command += ["--listen", self.addresses[machine], *flags]
        for peer in peers:
            command += ["--peer", f"{peer}={self.addresses[peer]}"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = self.enterContext(subprocess.Popen(list(map(str, command)), text=True, **pipes))
        self.addCleanup(process.kill)
        return process

    def start_peers(self, scenario: dict, count: int = 2, host: str = "127.0.0.1") -> list:
        """Each names only those before it, and is found by the rest through their greetings."""
        self.seat(*range(count), host=host)
        return [self.start(scenario, machine, range(machine)) for machine in range(count)]

    def finish(self, process: subprocess.Popen, status: int = 0) -> dict:
        stdout, self.stderr = process.communicate(timeout=HANG_SECONDS)
        self.assertEqual(process.returncode, status, self.stderr + stdout)
        report = json.loads(stdout)
        self.assertIs(report["ok"], status == 0)
        (machine,) = report["machines"]
        return machine

    def await_trace(self, machine: int | str, size: int = 1):
        path = self.traces / f"machine-{machine}.jsonl"
        deadline = time.monotonic() + HANG_SECONDS
        while not (path.exists() and path.stat().st_size >= size):
            self.assertLess(time.monotonic(), deadline, "the machine never started")
            time.sleep(0.01)

    def test_a_secure_match_admits_only_those_with_its_key(self):
        secret = b"no output may ever show this key"
        flags = ["--key", self.write(secret, "match.key"), "--record", self.folder / "match.rec"]
        scenario = short(secure=True)
        self.seat(0, 1)
        host = self.start(scenario, 0, flags=flags)
        self.await_trace(0, 0)
        wrong_key = ["--key", self.write(bytes(32), "wrong.key"), "--wait", 0.3]
        self.finish(self.start(scenario, 1, [0], wrong_key), status=1)
        machines = [self.finish(self.start(scenario, 1, [0], flags[:2])), self.finish(host)]
        self.assert_as_offline(scenario, *machines)
        self.assertGreater(machines[1]["invalid_packets"], 0)
        for machine in machines:
            self.assertGreater(machine["sent_bytes"], 22 * machine["sent_packets"])
        for path in (self.folder / "match.rec", self.traces / "machine-0.jsonl"):
            self.assertNotIn(secret, path.read_bytes())

    def test_peers_agree_with_an_offline_run_over_ipv4_and_ipv6(self):
        for host, mode in (("127.0.0.1", "peers"), ("::1", "lockstep")):
            with self.subTest(host):
                scenario = short(mode=mode, players=3, spectators=1)
                machines = [self.finish(p) for p in self.start_peers(scenario, 4, host)]
                self.assertEqual([departures(machine) for machine in machines], [{}] * 4)
                self.assert_as_offline(scenario, *machines)

    def test_a_relay_learns_where_its_clients_are(self):
        scenario = short(mode="relay", game="mixer-analog", spectators=1)
        self.seat("server", 0, 1, 2)
        relay = self.start(scenario, "server")
        clients = [self.start(scenario, machine, ["server"]) for machine in (2, 0, 1)]
        self.assert_as_offline(scenario, *map(self.finish, clients))
        self.assertNotIn("state", self.finish(relay))

    def test_a_server_waits_for_all_but_the_client_that_joins_late(self):
        scenario = short(
            mode="server", players=3, spectators=1, ticks=500, event=[event(1e6, "join", machine=2)]
        )
        self.seat("server", 0, 1, 2, 3)
        processes = [self.start(scenario, machine, ["server"]) for machine in (3, 1)]
        processes += [self.start(scenario, "server"), self.start(scenario, 0, ["server"])]
        self.await_trace("server")
        processes.append(self.start(scenario, 2, ["server"]))
        machines = [self.finish(process) for process in processes]
        self.assert_follows_the_server(scenario, machines)
        joins = [seat_changes(machines[2], player) for player in range(3)]
        self.assertEqual(joins[:2], [[("joined", 0)]] * 2)
        self.assertGreater(joins[2][0][1], 0)

    def test_a_seat_is_taken_again_from_another_port(self):
        scenario = short(mode="server", players=1, ticks=600)
        self.seat("server", 0, "spare")
        server, first = self.start(scenario, "server"), self.start(scenario, 0, ["server"])
        self.await_trace("server")
        first.terminate()
        self.assertEqual(self.finish(first)["status"], "left")
        self.addresses[0] = self.addresses["spare"]
        machines = [self.finish(self.start(scenario, 0, ["server"])), self.finish(server)]
        self.assert_follows_the_server(scenario, machines)
        changes = [kind for kind, _ in seat_changes(machines[1], 0)]
        self.assertEqual(changes, ["joined", "left", "joined"])

    def test_only_the_server_needs_the_tracks(self):
        lines = [{"tick": tick, "entities": [[7, tick / 4, 0, -1]]} for tick in range(60)]
        self.write("".join(json.dumps(line) + "\n" for line in lines), "tracks.jsonl")
        scenario = {"game": "tracks", "mode": "server", "players": 1, "tick_rate": 200, "ticks": 60}
        self.seat("server", 0)
        options = {"file": "tracks.jsonl", "precision": 0.25}
        server = self.start(scenario | {"options": options}, "server")
        client = self.start(scenario | {"options": options | {"file": "absent"}}, 0, ["server"])
        self.assertEqual(self.finish(client)["state"], self.finish(server)["state"])
        snapshots = self.trace_lines(0)
        self.assertTrue(snapshots)
        for line in snapshots:
            self.assertEqual(line["entities"], lines[line["tick"]]["entities"])

    def test_shots_are_judged_as_they_were_drawn(self):
        shots = [[at_ms, at_ms % 6, 0.5 + (-1) ** at_ms * 1e-6, 0] for at_ms in range(0, 30000, 25)]
        # A busy machine may stall, and then draws and claims what is far from the truth.
        options = {"max_entities": 6, "claim_tolerance": 1000, "compensation_window_ms": 30000}
        scenario = drawn(40, options, tick_rate=50, player=[{"id": 0, "shots": shots}])
        write_track(self, scenario, darting)
        self.seat("server", 0)
        for process in (self.start(scenario, "server"), self.start(scenario, 0, ["server"])):
            self.finish(process)
        lines = assert_judged_as_drawn(self, shots).values()
        self.assertEqual({line["verdict"] for line in lines}, {"hit", "miss"})

    def test_bots_play_as_in_the_simulator(self):
        scenario = {"game": "duel", "tick_rate": 200, "ticks": 150, "seed": 8}
        played = [self.finish(process)["state"] for process in self.start_peers(scenario)]
        self.assertEqual(played, [machine["state"] for machine in self.sim(scenario)])

    def test_machine_settings_apply_but_links_and_events_do_not(self):
        scenario = short(
            link={"loss": 1},
            event=[event(0, "kill", machine=0)],
            machine=[{"id": 1, "start_ms": 400, "clock_rate": 1.05, "frame_rate": 90}],
        )
        self.assert_as_offline(scenario, *map(self.finish, self.start_peers(scenario)))
        self.assertGreaterEqual(self.trace_lines(1)[0]["at_ms"], 400)

    def test_a_killed_process_leaves_a_recording_of_its_whole_blocks(self):
        scenario, path = short(players=1, ticks=20000), self.folder / "killed.rec"
        self.seat(0)
        process = self.start(scenario, 0, flags=["--record", path])
        self.await_trace(0, 50_000)
        process.kill()
        process.wait()
        answer = self.answer("replay", "verify", path)
        self.assertIs(answer["cut_off"], True)
        self.assertGreater(answer["tick"], 100)
        self.assertEqual(answer["state"], oracle.play(scenario)[answer["tick"]]["state"])

    def test_the_server_records_and_its_client_says_that_it_cannot(self):
        scenario, paths = short(mode="server", players=1), [self.folder / n for n in ("s", "c")]
        self.seat("server", 0)
        server = self.start(scenario, "server", flags=["--record", paths[0]])
        self.finish(self.start(scenario, 0, ["server"], ["--record", paths[1]]))
        self.assertIn("--record is ignored", self.stderr)
        state = self.finish(server)["state"]
        answer = self.answer("replay", "verify", paths[0])
        self.assertEqual((answer["tick"], answer["state"], answer["cut_off"]), (149, state, False))
        self.assertFalse(paths[1].exists())

    def test_a_desync_fails_both_machines(self):
        for process in self.start_peers(short(machine=[{"id": 0, "bug_at_tick": 70}])):
            self.assertEqual(events(self.finish(process, 1), "desync")[0]["tick"], 70)

    def test_a_mismatch_is_named_on_both_sides(self):
        self.seat(0, 1)
        first = self.start(short(), 0, [1])
        second = self.start(short(tick_rate=100), 1, [0])
        for process in (first, second):
            machine = self.finish(process, 1)
            message = events(machine, "refused")[0]["message"]
            self.assertRegex(message, "tick.rate")
            self.assertIn(message, self.stderr)
            self.assertEqual(machine["status"], "unfinished")

    def test_it_names_the_machine_that_never_answered(self):
        self.seat(0)
        self.addresses[1] = address_of(self.enterContext(bind("127.0.0.1")))
        machine = self.finish(self.start(short(), 0, [1], ["--wait", 0.2]), 1)
        self.assertEqual(machine["status"], "unfinished")
        self.assertIn("machine 1", self.stderr)

    def test_a_signal_leaves_in_good_order(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            with self.subTest(number):
                # With this timeout, only a farewell can tell the other machine.
                scenario = short(ticks=500, timeout_ms=3_600_000)
                self.traces = self.folder / number.name
                staying, going = self.start_peers(scenario)
                self.await_trace(1)
                going.send_signal(number)
                self.assertEqual(self.finish(going)["status"], "left")
                survivor = self.finish(staying)
                self.assertEqual(list(departures(survivor)), [1])
                self.assert_as_offline(scenario, survivor)

    def test_a_signal_ends_the_wait_for_a_late_start(self):
        self.seat(0)
        process = self.start(short(machine=[{"id": 0, "start_ms": 3_600_000}]), 0)
        self.await_trace(0, size=0)
        process.terminate()
        self.assertEqual(self.finish(process)["status"], "left")

    def test_a_killed_process_is_dropped(self):
        scenario = short(ticks=500, timeout_ms=1000)
        staying, going = self.start_peers(scenario)
        self.await_trace(1)
        going.kill()
        survivor = self.finish(staying)
        self.assertEqual(list(departures(survivor)), [1])
        self.assert_as_offline(scenario, survivor)

    def test_a_killed_peer_is_started_again_and_takes_its_seat(self):
        scenario = short(ticks=1000, timeout_ms=600)
        staying, going = self.start_peers(scenario)
        self.await_trace(1)
        going.kill()
        going.wait()
        returned, survivor = self.finish(self.start(scenario, 1, [0])), self.finish(staying)
        self.assertEqual([kind for kind, _ in seat_changes(survivor, 1)], ["left", "joined"])
        self.assert_follows_its_inputs(survivor)
        self.assertEqual((returned["status"], returned["state"]), ("finished", survivor["state"]))

    def test_clients_that_know_only_the_relay_go_on_when_it_is_killed(self):
        scenario = short(mode="relay", ticks=400, timeout_ms=1000, host_migration=True)
        self.seat("server", 0, 1)
        relay = self.start(scenario, "server")
        clients = [self.start(scenario, machine, ["server"]) for machine in (0, 1)]
        self.await_trace(1, 8000)
        relay.kill()
        machines = [self.finish(client) for client in clients]
        self.assertIn([machine["host"] for machine in machines], ([0, 0], [1, 1]))
        self.assertEqual(departures(machines[0]), {})
        self.assert_as_offline(scenario, *machines)

    def test_a_port_in_use_is_bad_usage(self):
        taken = address_of(self.enterContext(bind("127.0.0.1")))
        done = retcon("play", self.write(short()), "--machine", 0, "--listen", taken)
        self.assertEqual(done.returncode, 2)
        self.assertIn(taken, done.stderr)
