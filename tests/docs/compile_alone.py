"""compile_alone.py SAMPLE...: checks each one's syntax as a reader would copy it.

Joined, a sample could lack an include or clash with a name, and still compile.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

INCLUDE = Path(__file__).parents[2] / "include"
# The joined program is where warnings count.
CLANG = ["clang++-19", "-std=c++20", "-w", "-fno-exceptions", "-fno-rtti", f"-I{INCLUDE}"]


def main(samples: list[Path], scratch: Path) -> int:
    header, precompiled = scratch / "retcon.hpp", scratch / "retcon.pch"
    header.write_text("#include <retcon/retcon.hpp>\n")
    subprocess.run([*CLANG, "-fpch-instantiate-templates", header, "-o", precompiled], check=True)
    with_it = [path for path in samples if "retcon/retcon.hpp" in path.read_text()]
    without = [path for path in samples if path not in with_it]
    first = subprocess.run([*CLANG, "-fsyntax-only", "-include-pch", precompiled, *with_it])
    second = subprocess.run([*CLANG, "-fsyntax-only", *without])
    return first.returncode or second.returncode


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main([Path(name) for name in sys.argv[1:]], Path(folder)))
