"""style.py FOLDER: runs the SDK's formatter and analysers over all the C#, working in FOLDER."""

import sys
from pathlib import Path

from pack import BINDING, EXAMPLE, assemble
from toolchain import Toolchain, sources_in

COLUMNS = 100


def check_columns() -> None:
    """The formatter leaves long lines alone."""
    faults = [
        f"{path}:{number}: over {COLUMNS} columns"
        for path in [*sources_in(BINDING), *sources_in(EXAMPLE)]
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if len(line) > COLUMNS
    ]
    if faults:
        sys.exit("\n".join(faults))


def check_format(toolchain: Toolchain) -> None:
    formatter = toolchain.sdk / "DotnetTools/dotnet-format/dotnet-format.dll"
    for folder in (BINDING, EXAMPLE):
        toolchain.dotnet(formatter, "whitespace", folder, "--folder", "--verify-no-changes")


def analyse(toolchain: Toolchain, folder: Path) -> None:
    """As one assembly, because most of the time goes on starting the analysers."""
    assemble(folder / "package")
    analysers = toolchain.sdk / "Sdks/Microsoft.NET.Sdk/analyzers"
    options = [
        *["-unsafe", "-nullable:enable"],
        *[f"-analyzer:{analyser}" for analyser in analysers.glob("*.CSharp.NetAnalyzers.dll")],
        f"-analyzer:{analysers / 'Microsoft.CodeAnalysis.NetAnalyzers.dll'}",
        f"-analyzerconfig:{analysers / 'build/config/analysislevel_8_recommended.globalconfig'}",
        f"-analyzerconfig:{BINDING / 'tools/analysers.globalconfig'}",
    ]
    folders = (folder / "package/Runtime", BINDING / "tests/api", EXAMPLE)
    sources = [source for own in folders for source in sources_in(own)]
    toolchain.compile("dotnet", folder / "all.dll", sources, options)


if __name__ == "__main__":
    work = Path(sys.argv[1]).resolve()
    sdk = Toolchain(work / "sdk")
    check_columns()
    check_format(sdk)
    analyse(sdk, work / "lint")
