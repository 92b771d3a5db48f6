"""csharp_surface.py FOLDER: prints the package's public names for bindings/tools/api.py."""

import shutil
import sys
import tempfile
from pathlib import Path

from pack import BINDING, assemble
from toolchain import Toolchain

SOURCE = BINDING / "tools/Surface.cs"


def build_surface_tool(toolchain: Toolchain, folder: Path) -> Path:
    """Unless it is up to date."""
    program = folder / "surface.exe"
    if not program.exists() or program.stat().st_mtime < SOURCE.stat().st_mtime:
        roslyn = [toolchain.roslyn / f"Microsoft.CodeAnalysis{n}.dll" for n in ("", ".CSharp")]
        options = ["-nullable:enable", *(f"-reference:{library}" for library in roslyn)]
        toolchain.compile("sdk", program, [SOURCE], options)
        toolchain.write_launcher("sdk", program)
        for library in roslyn:
            shutil.copy(library, folder)
    return program


if __name__ == "__main__":
    work = Path(sys.argv[1]).resolve()
    sdk = Toolchain(work / "sdk")
    with tempfile.TemporaryDirectory() as temporary:
        package = Path(temporary, "package")
        assemble(package)
        tool = build_surface_tool(sdk, work / "surface")
        sdk.dotnet(tool, package / "Runtime", *sdk.libraries("dotnet"))
