"""Plays a real emulator across processes. Arguments: the program, the core, the ROM, a test."""

import os
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

QUICK = ("--ticks", "600", "--tick-rate", "300")
BAD_LINK = ("--loss", "0.15", "--rtt-ms", "16", "--jitter-ms", "4")
ENVIRONMENT = {
    **os.environ,
    "SDL_VIDEODRIVER": "dummy",
    "SDL_AUDIODRIVER": "dummy",
    "LSAN_OPTIONS": f"suppressions='{Path(__file__).with_name('leaks.supp')}'",
}


def start(*flags, core=None, rom=None, env=ENVIRONMENT):
    return subprocess.Popen(
        [PROGRAM, core or CORE, rom or ROM, *flags],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=env,
    )


def ending(report):
    return report["frame"], report["ram"]


class Libretro(unittest.TestCase):
    def setUp(self):
        for path in (CORE, ROM):
            self.assertTrue(Path(path).is_file(), f"{path}: install libretro-nestopia and efp")
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def report(self, process):
        output, errors = process.communicate()
        self.assertEqual(process.returncode, 0, errors)
        return dict(line.split(": ", 1) for line in output.splitlines() if ": " in line)

    def offline(self, *flags):
        return ending(self.report(start("--offline", "--headless", *flags)))

    def start_pair(self, *flags, guest_rom=None):
        host = start(*flags)
        self.addCleanup(host.kill)
        port = host.stdout.readline().removeprefix("port: ").strip()
        guest = start(*flags, "--machine", "1", "--peer", f"0=127.0.0.1:{port}", rom=guest_rom)
        self.addCleanup(guest.kill)
        return host, guest

    def assert_pair_matches_offline(self, *flags, shown=("--headless",)):
        expected = self.offline(*flags)
        for process in self.start_pair(*flags, *shown, *BAD_LINK):
            report = self.report(process)
            self.assertEqual(ending(report), expected)
            self.assertGreater(int(report["rollbacks"]), 0)

    def assert_refused(self, process, status, cause):
        errors = process.communicate()[1]
        self.assertEqual(process.returncode, status, errors)
        self.assertIn(cause, errors)

    def test_lossy_link_ends_as_offline(self):
        self.assert_pair_matches_offline(*QUICK)

    def test_shared_pad_with_delay_ends_as_offline(self):
        # The ROM reads one pad. Sharing it makes wrong guesses matter on both machines.
        self.assert_pair_matches_offline(*QUICK, "--share-pad", "--delay", "1", "--seed", "5")

    def test_window_and_sound_change_nothing(self):
        flags = ("--ticks", "120", "--tick-rate", "120", "--share-pad")
        self.assert_pair_matches_offline(*flags, shown=("--bot",))

    def test_other_inputs_give_another_frame_and_ram(self):
        variants = ((), ("--seed", "2"), ("--share-pad",), ("--delay", "1"))
        endings = [self.offline(*QUICK, *flags) for flags in variants]
        for hashes in zip(*endings, strict=True):
            self.assertEqual(len(set(hashes)), len(variants), endings)

    def test_screenshot_is_a_png_of_the_frame(self):
        path = self.scratch / "frame.png"
        self.offline(*QUICK, "--screenshot", path)
        header = struct.unpack(">8s8xII", path.read_bytes()[:24])
        self.assertEqual(header, (b"\x89PNG\r\n\x1a\n", 256, 224))

    def test_another_rom_is_refused(self):
        altered = bytearray(Path(ROM).read_bytes())
        altered[100] ^= 1
        other = self.scratch / "other.nes"
        other.write_bytes(altered)
        flags = ("--headless", *QUICK, "--screenshot", self.scratch / "never-drawn.png")
        for process in self.start_pair(*flags, guest_rom=other):
            self.assert_refused(process, 1, "has a different game")

    def test_mistakes_are_explained(self):
        unseen = {name: ENVIRONMENT[name] for name in ("SDL_AUDIODRIVER", "LSAN_OPTIONS")}
        self.assert_refused(start("--offline", "--ticks", "1", env=unseen), 2, "--headless")

        missing = self.scratch / "missing"
        text = self.scratch / "text"
        text.write_text("neither a core nor a ROM")
        for flags, files, cause in (
            ((), {"core": missing}, "core: File does not exist"),
            ((), {"rom": missing}, "rom: File does not exist"),
            ((), {"core": text}, "cannot load the core"),
            ((), {"rom": text}, "cannot load the ROM"),
            (("--peer", "127.0.0.1:7000"), {}, "expected MACHINE=HOST:PORT"),
            (("--peer", "0=127.0.0.1:7000"), {}, "not another player's machine"),
            (("--loss", "2"), {}, "loss must be from 0 to 1"),
            (("--offline", "--screenshot", missing / "frame.png"), {}, "cannot write"),
        ):
            with self.subTest(cause):
                self.assert_refused(start("--headless", "--ticks", "1", *flags, **files), 2, cause)


if __name__ == "__main__":
    PROGRAM, CORE, ROM, *tests = sys.argv[1:]
    unittest.main(argv=[sys.argv[0], *tests])
