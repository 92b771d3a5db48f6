"""The C quick start plays the C++ one. Arguments: the two programs."""

import socket
import subprocess
import sys
import unittest

# Not 127.0.0.1, where another test could take a port between our finding and using it.
HOST = "127.0.0.2"


def free_addresses():
    with (
        socket.socket(type=socket.SOCK_DGRAM) as first,
        socket.socket(type=socket.SOCK_DGRAM) as second,
    ):
        first.bind((HOST, 0))
        second.bind((HOST, 0))
        return [f"{HOST}:{bound.getsockname()[1]}" for bound in (first, second)]


class Quickstart(unittest.TestCase):
    def test_c_and_cpp_end_in_the_same_state(self):
        addresses = free_addresses()
        players = [
            subprocess.Popen(
                [program, str(me), addresses[me], addresses[1 - me]],
                stdout=subprocess.PIPE,
                text=True,
            )
            for me, program in enumerate(PROGRAMS)
        ]
        outputs = [player.communicate()[0] for player in players]
        self.assertEqual([player.returncode for player in players], [0, 0], outputs)
        endings = [output.splitlines()[-3:] for output in outputs]
        self.assertRegex(endings[0][0], r"^runner 0 is at -?\d+$")
        self.assertRegex(endings[0][2], r"^state (?!0{16})[0-9a-f]{16}$")
        self.assertEqual(endings[0], endings[1])

    def test_a_bad_address_is_explained(self):
        for program in PROGRAMS:
            result = subprocess.run(
                [program, "0", f"{HOST}:0", HOST], capture_output=True, text=True, check=False
            )
            self.assertEqual(result.returncode, 1)
            self.assertIn("expected host:port", result.stderr)


if __name__ == "__main__":
    PROGRAMS = sys.argv[1:3]
    unittest.main(argv=sys.argv[:1])
