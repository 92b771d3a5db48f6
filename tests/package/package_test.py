"""Builds outside projects against Retcon. Arguments: cmake, Retcon's build folder, a test."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[1]
# Two players each score the tick's number, for 100 ticks.
TOTAL = 2 * sum(range(100))
# A GIT_DIR from a hook, or the user's own git settings, must not reach the temporary repository.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
ENVIRONMENT["GIT_CONFIG_GLOBAL"] = os.devnull


def run(*command):
    result = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise AssertionError(f"{command} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def is_not_source(path):
    return path.name.startswith((".", "build-")) or (path / "CMakeCache.txt").exists()


class Package(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.build = self.scratch / "build"

    def install_and_move(self):
        run(CMAKE, "--install", RETCON_BUILD, "--prefix", self.scratch / "installed")
        prefix = (self.scratch / "installed").rename(self.scratch / "moved")
        for script in prefix.rglob("*.cmake"):
            for folder in (f"{SOURCE}/", f"{RETCON_BUILD}/"):
                self.assertNotIn(folder, script.read_text(), script)
        return prefix

    def commit_source(self):
        repository = self.scratch / "retcon"
        shutil.copytree(
            SOURCE,
            repository,
            ignore=lambda folder, names: [n for n in names if is_not_source(Path(folder, n))],
        )
        git = ("git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@invalid")
        run(*git, "init", "--initial-branch=main")
        run(*git, "add", ".")
        run(*git, "commit", "--message=Snapshot")
        return repository

    def build_and_play(self, project, *settings):
        run(CMAKE, "-S", HERE / project, "-B", self.build, *settings)
        run(CMAKE, "--build", self.build, "--parallel", "2")
        return run(self.build / "game")

    def test_find_package(self):
        output = self.build_and_play("cpp_game", f"-DCMAKE_PREFIX_PATH={self.install_and_move()}")
        self.assertEqual(output, f"simulator {TOTAL} {TOTAL}\nudp {TOTAL} {TOTAL}\n")

    def test_find_package_from_c(self):
        output = self.build_and_play("c_game", f"-DCMAKE_PREFIX_PATH={self.install_and_move()}")
        self.assertEqual(output, f"udp {TOTAL} {TOTAL}\n")
        run(self.build / "ggpo_game")

    def test_fetch_content(self):
        absent = ("CLI11", "GTest", "PkgConfig", "Python3", "SDL2", "fmt")
        output = self.build_and_play(
            "cpp_game",
            f"-DRETCON_GIT_URL={self.commit_source().as_uri()}",
            # The quickest build: each library as one file, by Clang, with nothing optimised.
            *("-DCMAKE_C_COMPILER=clang-19", "-DCMAKE_CXX_COMPILER=clang++-19"),
            *("-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG="),
            *("-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0"),
            *(f"-DCMAKE_DISABLE_FIND_PACKAGE_{package}=ON" for package in absent),
        )
        self.assertEqual(output, f"simulator {TOTAL} {TOTAL}\nudp {TOTAL} {TOTAL}\n")
        run(CMAKE, "--install", self.build, "--prefix", self.scratch / "installed")
        self.assertEqual(files_under(self.scratch / "installed"), {"bin/game"})

    def test_only_headers_of_what_is_built(self):
        parts = ("FIXED", "SECURE", "UDP", "TESTKIT", "PROGRAMS")
        run(CMAKE, "-S", SOURCE, "-B", self.build, *(f"-DRETCON_{part}=OFF" for part in parts))
        run(CMAKE, "--install", self.build, "--component", "headers", "--prefix", self.scratch)
        headers = files_under(self.scratch / "include" / "retcon")
        self.assertLessEqual({"retcon.h", "retcon.hpp"}, headers)
        left_out = ("enet", "fixed", "ice", "secure", "testkit", "transport", "udp", "websocket")
        self.assertEqual([name for name in headers if name.startswith(left_out)], [])


if __name__ == "__main__":
    CMAKE, RETCON_BUILD, *tests = sys.argv[1:]
    unittest.main(argv=[sys.argv[0], *tests])
