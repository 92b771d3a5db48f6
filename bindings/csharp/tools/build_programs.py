"""build_programs.py LIBRARY FOLDER: packs, and builds the example and tests for each runtime."""

import shutil
import sys
from pathlib import Path

from pack import BINDING, EXAMPLE, PLUGIN, pack
from toolchain import RUNTIMES, Toolchain, sources_in


def build_package(toolchain: Toolchain, runtime: str, package: Path, folder: Path) -> Path:
    """Compiles as the package's asmdef and csc.rsp say, and puts the native library beside it."""
    assembly = folder / "Retcon.Runtime.dll"
    options = ["-unsafe", f"@{package / 'Runtime/csc.rsp'}"]
    toolchain.compile(runtime, assembly, sources_in(package / "Runtime"), options)
    shutil.copy(package / PLUGIN, folder)
    return assembly


def build(library: Path, folder: Path) -> None:
    toolchain = Toolchain(folder / "sdk")
    pack(library, folder)
    for runtime in RUNTIMES:
        shutil.rmtree(folder / runtime, ignore_errors=True)
        assembly = build_package(toolchain, runtime, folder / "package", folder / runtime)
        for name, source, options in (
            ("tanks", EXAMPLE, ["-nullable:enable"]),
            ("tests", BINDING / "tests/api", ["-unsafe", "-nullable:enable"]),
        ):
            program = folder / runtime / f"{name}.exe"
            toolchain.compile(runtime, program, sources_in(source), [f"-r:{assembly}", *options])
            toolchain.write_launcher(runtime, program)


if __name__ == "__main__":
    build(Path(sys.argv[1]), Path(sys.argv[2]).resolve())
