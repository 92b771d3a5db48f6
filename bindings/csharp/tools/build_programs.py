"""build_programs.py LIBRARY FOLDER: packs, and builds the example and tests for each runtime."""

import shutil
import sys
from pathlib import Path

from csharp_surface import build_surface_tool
from pack import BINDING, EXAMPLE, PLUGIN, ROOT, pack
from toolchain import RUNTIMES, Toolchain, sources_in


def build_package(toolchain: Toolchain, runtime: str, package: Path, folder: Path) -> Path:
    """Compiles as the package's asmdef and csc.rsp say, and puts the native library beside it."""
    assembly = folder / "Retcon.Runtime.dll"
    options = ["-unsafe", f"@{package / 'Runtime/csc.rsp'}"]
    toolchain.compile(runtime, assembly, sources_in(package / "Runtime"), options)
    shutil.copy(package / PLUGIN, folder)
    return assembly


def build(toolchain: Toolchain, library: Path, folder: Path) -> None:
    pack(library, folder)
    for runtime in RUNTIMES:
        shutil.rmtree(folder / runtime, ignore_errors=True)
        assembly = build_package(toolchain, runtime, folder / "package", folder / runtime)
        programs = [("tests", BINDING / "tests/api", ["-unsafe"])]
        programs += [("tanks", EXAMPLE, [])]
        if runtime == "dotnet":
            # It is never edited, so a later compiler or release may warn about it.
            programs += [("compatibility", ROOT / "tests/compatibility/csharp", ["-warnaserror-"])]
        for name, source, own in programs:
            program = folder / runtime / f"{name}.exe"
            options = [f"-r:{assembly}", "-nullable:enable", *own]
            toolchain.compile(runtime, program, sources_in(source), options)
            toolchain.write_launcher(runtime, program)
    build_surface_tool(toolchain, folder / "surface")


if __name__ == "__main__":
    work = Path(sys.argv[2]).resolve()
    sdk = Toolchain(work / "sdk")
    with sdk.one_compiler():
        build(sdk, Path(sys.argv[1]), work)
