"""csharp_surface.py FOLDER: prints the package's public names for bindings/tools/api.py."""

import shutil
import sys
import tempfile
from pathlib import Path

from pack import BINDING, assemble
from toolchain import Toolchain

if __name__ == "__main__":
    toolchain = Toolchain(Path(sys.argv[1]) / "sdk")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        assemble(folder / "package")
        roslyn = [toolchain.roslyn / f"Microsoft.CodeAnalysis{n}.dll" for n in ("", ".CSharp")]
        for library in roslyn:
            shutil.copy(library, folder)
        program = folder / "surface.exe"
        options = ["-nullable:enable", *(f"-reference:{library}" for library in roslyn)]
        toolchain.compile("sdk", program, [BINDING / "tools/Surface.cs"], options)
        toolchain.write_launcher("sdk", program)
        toolchain.dotnet(program, folder / "package/Runtime", *toolchain.libraries("dotnet"))
