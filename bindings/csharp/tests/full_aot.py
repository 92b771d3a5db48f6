"""full_aot.py FOLDER: runs the tests that were built there for Mono, with its JIT off."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from toolchain import MONO_LIBRARIES

# Mono wants an image of all that is referred to, whether it is used or not.
UNUSED = (
    *("Mono.Security", "System", "System.Configuration", "System.Numerics", "System.Security"),
    "System.Xml",
)
WITHOUT_CODE = ["--aot=full,nodebug,metadata-only"]
# Mono's own libraries are most of the work, and need not be fast.
UNOPTIMISED = ["-O=-all,gshared,-gsharedvt,intrins", "--aot=full,nodebug"]
AS_A_GAME_IS = ["--aot=full,nodebug"]

built = Path(sys.argv[1])
assemblies = {MONO_LIBRARIES / f"{name}.dll": WITHOUT_CODE for name in UNUSED}
assemblies |= {MONO_LIBRARIES / f"{name}.dll": UNOPTIMISED for name in ("mscorlib", "System.Core")}
assemblies |= {built / name: AS_A_GAME_IS for name in ("Retcon.Runtime.dll", "tests.exe")}
with tempfile.TemporaryDirectory(dir=built) as folder:
    for path in [*assemblies, built / "libretcon.so"]:
        shutil.copy(path, folder)
    environment = os.environ | {"MONO_PATH": folder}
    for path, options in assemblies.items():
        command = ["mono", *options, path.name]
        subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["mono", "--full-aot", "tests.exe"], cwd=folder, env=environment, check=True)
