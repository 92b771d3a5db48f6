"""full_aot.py FOLDER: runs the tests that were built there for Mono, with its JIT off."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from toolchain import MONO_LIBRARIES

# Mono wants all that is referred to compiled, whether it is used or not.
SYSTEM = (
    *("mscorlib", "Mono.Security", "System", "System.Configuration", "System.Core"),
    *("System.Numerics", "System.Security", "System.Xml"),
)

built = Path(sys.argv[1])
assemblies = [MONO_LIBRARIES / f"{name}.dll" for name in SYSTEM]
assemblies += [built / "Retcon.Runtime.dll", built / "tests.exe"]
with tempfile.TemporaryDirectory(dir=built) as folder:
    for path in [*assemblies, built / "libretcon.so"]:
        shutil.copy(path, folder)
    environment = os.environ | {"MONO_PATH": folder}
    for path in assemblies:
        command = ["mono", "--aot=full,nodebug", path.name]
        subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["mono", "--full-aot", "tests.exe"], cwd=folder, env=environment, check=True)
