"""Tanks over UDP, each player with the step of its own language. Arguments: their programs, with
the one in C++ first."""

import contextlib
import json
import socket
import subprocess
import sys
import unittest

HANG_SECONDS = 120


def free_addresses(machines: list) -> dict:
    with contextlib.ExitStack() as stack:
        addresses = {}
        for machine in machines:
            bound = stack.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
            bound.bind(("127.0.0.1", 0))
            addresses[machine] = f"127.0.0.1:{bound.getsockname()[1]}"
        return addresses


class Crossplay(unittest.TestCase):
    def play(self, mode: str, programs: dict, peers_of) -> list[dict]:
        addresses = free_addresses(list(programs))
        processes = []
        for machine, program in programs.items():
            command = [program, "--mode", mode, "--players", str(len(PROGRAMS)), "--ticks", "120"]
            command += ["--machine", str(machine), "--listen", addresses[machine]]
            for peer in peers_of(machine):
                command += ["--peer", f"{peer}={addresses[peer]}"]
            process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
            processes.append(self.enterContext(process))
            self.addCleanup(process.kill)
        lines = [process.communicate(timeout=HANG_SECONDS)[0] for process in processes]
        self.assertEqual([process.returncode for process in processes], [0] * len(lines), lines)
        machines = [json.loads(line) for line in lines]
        self.assertEqual({(each["tick"], each["finished"]) for each in machines}, {(119, True)})
        self.assertEqual(len({each["hash"] for each in machines}), 1, machines)
        return machines

    def test_peers_end_in_the_state_of_a_simulated_match(self):
        machines = self.play("peers", dict(enumerate(PROGRAMS)), range)
        flags = ["--mode", "peers", "--players", str(len(PROGRAMS)), "--ticks", "120"]
        simulated = subprocess.check_output([PROGRAMS[0], *flags], text=True).splitlines()
        self.assertEqual(machines[0]["hash"], json.loads(simulated[0])["hash"])

    def test_a_cpp_server_judges_the_shots_of_each(self):
        programs = dict(enumerate(PROGRAMS)) | {"server": PROGRAMS[0]}
        *clients, server = self.play(
            "server", programs, lambda m: [] if m == "server" else ["server"]
        )
        for client in clients:
            self.assertTrue(client["hits"] and client["blasts"], client)
        self.assertEqual(server["hits"], sum(client["hits"] for client in clients))


if __name__ == "__main__":
    PROGRAMS = sys.argv[1:]
    unittest.main(argv=sys.argv[:1])
