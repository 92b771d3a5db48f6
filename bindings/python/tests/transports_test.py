import contextlib
import dataclasses
import time
import unittest
from collections import deque
from collections.abc import Sequence

import retcon
from race import Pad, distance, new_game, positions
from retcon import SERVER, Driver, EventKind, Match, Mode, Options, Phase, Udp

LOOPBACK = "127.0.0.1:0"
# Long timeouts, for a machine that is busy.
OPTIONS = Options(ticks=30, tick_rate=200, timeout_ms=60_000)


def play_out(machines: Sequence[tuple[Udp | Driver, Match[Pad]]]) -> None:
    """On a clock of its own, so it takes no longer than the work does."""
    now_us = 0
    while any(match.active for _, match in machines):
        now_us += 5000
        for driver, match in machines:
            driver.receive(match, now_us)
            match.update(now_us)
            driver.send(match)


class Sockets(unittest.TestCase):
    def setUp(self) -> None:
        self.stack = self.enterContext(contextlib.ExitStack())

    def machine(self, options: Options, id: int) -> tuple[Udp, Match[Pad]]:
        match = Match(new_game(), dataclasses.replace(options, machine=id))
        return self.stack.enter_context(Udp(LOOPBACK)), self.stack.enter_context(match)

    def test_peers_with_a_shared_key_play_in_real_time_over_a_bad_link(self) -> None:
        machines = [self.machine(OPTIONS, id) for id in (0, 1)]
        key = retcon.generate_key()
        for id, (udp, _) in enumerate(machines):
            udp.use_shared_key(key, id)
            udp.impair(retcon.Impairment(rtt_ms=10, loss=0.05))
        machines[0][0].add_peer(1, f"127.0.0.1:{machines[1][0].port}")
        while any(match.active for _, match in machines):
            for udp, match in machines:
                udp.update(match)
            machines[0][0].wait_until(retcon.now_us() + 4000)
        for udp, match in machines:
            udp.flush()
            self.assertIs(match.phase, Phase.FINISHED)
            self.assertEqual(positions(match.state()), [distance(0, 30), distance(1, 30)])
            self.assertGreater(udp.traffic().received_packets, 0)

    def test_a_server_admits_only_the_tokens_of_its_key(self) -> None:
        options = dataclasses.replace(
            OPTIONS, mode=Mode.SERVER, awaited_machines=[0], connect_timeout_ms=5000
        )
        server, guest, stranger = (self.machine(options, id) for id in (SERVER, 0, 1))
        key, now = retcon.generate_key(), int(time.time())
        server[0].admit_tokens(key, room=4)
        for seat, (udp, _), issuer in ((0, guest, key), (1, stranger, retcon.generate_key())):
            claims = retcon.Claims(
                room=4, machine=seat, issued_unix_s=now, expires_unix_s=now + 900
            )
            token = retcon.issue_token(issuer, claims)
            self.assertEqual(retcon.read_token(token), claims)
            udp.use_token(token)
            udp.add_peer(SERVER, f"127.0.0.1:{server[0].port}")
        play_out([server, guest, stranger])
        self.assertEqual((guest[1].phase, stranger[1].phase), (Phase.FINISHED, Phase.FAILED))
        self.assertGreater(server[0].traffic().refused_packets, 0)

    def test_an_exception_in_the_step_comes_out_of_the_sockets_update(self) -> None:
        game = new_game()
        game.step(lambda world, step: self.fail("in the step"))
        with Udp(LOOPBACK) as udp, Match(game, Options(players=1)) as match:
            view = match.view()
            with self.assertRaisesRegex(AssertionError, "in the step"):
                while match.active:
                    udp.update(match)
                    udp.wait(match)
            self.assertRaises(retcon.StaleError, positions, view)

    def test_bad_addresses_keys_and_closed_things_are_named(self) -> None:
        udp, match = self.machine(OPTIONS, 0)
        self.assertRaises(retcon.InvalidArgumentError, Udp, "127.0.0.1")
        self.assertRaises(OSError, Udp, f"127.0.0.1:{udp.port}")
        self.assertRaisesRegex(ValueError, "a key has 32 bytes, not 5", udp.admit_tokens, b"short")
        udp.close()
        self.assertRaisesRegex(retcon.StaleError, "UDP socket is closed", udp.update, match)
        udp, _ = self.machine(OPTIONS, 0)
        match.close()
        self.assertRaisesRegex(retcon.StaleError, "match is closed", udp.wait, match)


class Pipe(retcon.Transport):
    def __init__(self, name: bytes, boxes: dict[bytes, deque[tuple[bytes, bytes]]]) -> None:
        self.name, self.boxes = name, boxes
        self.faults: list[Exception] = []
        self.closed = False
        boxes[name] = deque()

    def send(self, to: bytes, datagram: bytes) -> None:
        if self.faults:
            raise self.faults.pop()
        self.boxes[to.rstrip(b"\0")].append((self.name, datagram))

    def receive(self) -> tuple[bytes, bytes] | None:
        return self.boxes[self.name].popleft() if self.boxes[self.name] else None

    def close(self) -> None:
        self.closed = True


class OwnTransport(unittest.TestCase):
    def setUp(self) -> None:
        boxes: dict[bytes, deque[tuple[bytes, bytes]]] = {}
        self.pipes = [Pipe(b"a", boxes), Pipe(b"b", boxes)]
        self.machines = [
            (
                self.enterContext(Driver(pipe)),
                self.enterContext(Match(new_game(), dataclasses.replace(OPTIONS, machine=id))),
            )
            for id, pipe in enumerate(self.pipes)
        ]
        self.machines[0][0].add_peer(1, b"b")

    def test_play_goes_on_through_an_os_error_and_an_oversized_datagram(self) -> None:
        self.pipes[0].faults.append(OSError("cable unplugged"))
        self.pipes[1].send(b"a", bytes(5000))
        play_out(self.machines)
        (_, first), (driver, second) = self.machines
        self.assertEqual(positions(second.state()), [distance(0, 30), distance(1, 30)])
        self.assertEqual((driver.address(0), driver.address(5)), (b"a".ljust(32, b"\0"), None))
        errors = [e.message for e in first.events() if e.kind is EventKind.TRANSPORT_ERROR]
        self.assertIn("cable unplugged", errors[0])

    def test_any_other_exception_reaches_the_caller_and_the_transport_is_still_closed(self) -> None:
        self.pipes[0].faults.append(KeyError("bug"))
        driver, match = self.machines[0]
        self.assertRaisesRegex(KeyError, "bug", play_out, self.machines)
        self.assertRaises(retcon.StoppedError, driver.update, match)
        driver.close()
        self.assertTrue(self.pipes[0].closed)
