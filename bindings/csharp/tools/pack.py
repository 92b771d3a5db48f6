"""pack.py LIBRARY FOLDER: makes the Unity package in FOLDER, with that libretcon.so in it."""

import json
import shutil
import sys
import tarfile
import uuid
from pathlib import Path

from generate import generate
from toolchain import sources_in

BINDING = Path(__file__).resolve().parent.parent
ROOT = BINDING.parent.parent
EXAMPLE = ROOT / "examples/tanks/csharp"
PLUGIN = "Runtime/Plugins/Linux/x86_64/libretcon.so"

PLUGIN_SETTINGS = """\
PluginImporter:
  serializedVersion: 2
  platformData:
  - first:
      Any:
    second:
      enabled: 0
  - first:
      Editor: Editor
    second:
      enabled: 1
      settings:
        CPU: x86_64
        OS: Linux
  - first:
      Standalone: Linux64
    second:
      enabled: 1
      settings:
        CPU: x86_64
"""


def write_meta_files(package: Path, name: str) -> None:
    """Unity ignores a file of a tarball that has none. An id depends only on the file's path."""
    for path in sorted(package.rglob("*")):
        inner = path.relative_to(package)
        # Unity copies what is in a sample's folder, and never sees that folder or its parent.
        if inner.parts[0] == "Samples~" and len(inner.parts) <= 2:
            continue
        guid = uuid.uuid5(uuid.NAMESPACE_URL, f"{name}/{inner.as_posix()}").hex
        text = f"fileFormatVersion: 2\nguid: {guid}\n"
        if path.is_dir():
            text += "folderAsset: yes\n"
        elif inner.as_posix() == PLUGIN:
            text += PLUGIN_SETTINGS
        path.with_name(f"{path.name}.meta").write_text(text)


def assemble(package: Path) -> None:
    """Gathers all of the package's source."""
    shutil.rmtree(package, ignore_errors=True)
    shutil.copytree(BINDING / "package", package)
    shutil.copy(ROOT / "LICENSE", package / "LICENSE.md")
    shutil.copy(EXAMPLE / "Tanks.cs", package / "Samples~/Tanks")
    abi = json.loads((ROOT / "bindings/abi.json").read_text())
    source = "".join(path.read_text() for path in sources_in(package / "Runtime"))
    (package / "Runtime/Interop/Native.g.cs").write_text(generate(abi, source))


def pack(library: Path, folder: Path) -> Path:
    package = folder / "package"
    assemble(package)
    (package / PLUGIN).parent.mkdir(parents=True)
    shutil.copy(library, package / PLUGIN)
    manifest = json.loads((package / "package.json").read_text())
    write_meta_files(package, manifest["name"])
    archive = folder / f"{manifest['name']}-{manifest['version']}.tgz"
    with tarfile.open(archive, "w:gz", compresslevel=6) as tar:
        tar.add(package, "package")
    return archive


if __name__ == "__main__":
    print(pack(Path(sys.argv[1]), Path(sys.argv[2])))
