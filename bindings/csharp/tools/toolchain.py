"""Installs the .NET SDK, and compiles and runs C# without MSBuild or NuGet."""

import contextlib
import json
import os
import shlex
import subprocess
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

# The last long-term release that has .NET Standard 2.1's reference assembly without NuGet.
SDK = "dotnet-sdk=8.0"
RUNTIMES = ("dotnet", "mono")
MONO_LIBRARIES = Path("/usr/lib/mono/4.5")
ENVIRONMENT = {
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_NOLOGO": "1",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "0",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
    "DOTNET_EnableDiagnostics": "0",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
}


def sources_in(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.cs"))


class Toolchain:
    def __init__(self, prefix: Path) -> None:
        self.prefix = prefix.resolve()
        self.root = self.prefix / "lib/dotnet"
        if not (self.root / "sdk").exists():
            install = ["micromamba", "create", "-y", "-q", "-c", "conda-forge", SDK]
            subprocess.run([*install, "-p", self.prefix], check=True)
        [self.sdk] = self.root.glob("sdk/*")
        self.roslyn = self.sdk / "Roslyn/bincore"
        self._sharing: list[str] = []

    @contextlib.contextmanager
    def one_compiler(self) -> Iterator[None]:
        """Keeps one process for all that is compiled meanwhile: starting one costs the most."""
        pipe = uuid.uuid4().hex
        self._sharing = [f"-shared:{pipe}", "-keepalive:60"]
        try:
            yield
        finally:
            self._sharing = []
            self.dotnet(self.roslyn / "VBCSCompiler.dll", f"-pipename:{pipe}", "-shutdown")

    def dotnet(self, *arguments: str | Path) -> None:
        # These runs are too short to gain from being optimised as they go.
        own = {"DOTNET_CLI_HOME": str(self.prefix), "DOTNET_TieredPGO": "0"}
        own["DOTNET_HOST_PATH"] = str(self.root / "dotnet")
        subprocess.run(
            [self.root / "dotnet", *arguments], check=True, env=os.environ | ENVIRONMENT | own
        )

    def libraries(self, runtime: str) -> list[Path]:
        """For .NET, those of .NET Standard 2.1, Unity's default profile. For Mono its own, as with
        Unity's other profile. The runtime "sdk" is all of .NET, for the tools here.
        """
        if runtime == "mono":
            return [MONO_LIBRARIES / f"{n}.dll" for n in ("mscorlib", "System", "System.Core")]
        if runtime == "sdk":
            return list(self.root.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll"))
        return list(self.root.glob("packs/NETStandard.Library.Ref/*/ref/*/netstandard.dll"))

    def compile(
        self, runtime: str, output: Path, sources: Iterable[Path], options: Sequence[str] = ()
    ) -> None:
        """Compiles at Unity 2021.3's language level."""
        output.parent.mkdir(parents=True, exist_ok=True)
        self.dotnet(
            self.roslyn / "csc.dll",
            *self._sharing,
            *["-nologo", "-noconfig", "-nostdlib", "-langversion:9.0", "-parallel-"],
            *["-warn:8", "-warnaserror", "-optimize", "-debug:portable", "-deterministic"],
            f"-target:{'library' if output.suffix == '.dll' else 'exe'}",
            f"-out:{output}",
            *[f"-reference:{library}" for library in self.libraries(runtime)],
            *options,
            *sources,
        )

    def write_launcher(self, runtime: str, program: Path) -> None:
        """Makes NAME, which runs NAME.exe."""
        command = ["mono", "--debug"]
        if runtime != "mono":
            framework = {"name": "Microsoft.NETCore.App", "version": "8.0.0"}
            # Recompiling on a timer allocates now and then, which a count of garbage would see.
            properties = {"System.Runtime.TieredCompilation": False}
            options = {"framework": framework, "configProperties": properties}
            configuration = json.dumps({"runtimeOptions": options})
            program.with_suffix(".runtimeconfig.json").write_text(configuration)
            settings = [f"{name}={value}" for name, value in ENVIRONMENT.items()]
            command = ["env", *settings, str(self.root / "dotnet")]
        launcher = program.with_suffix("")
        launcher.write_text(f'#!/bin/sh\nexec {shlex.join([*command, str(program)])} "$@"\n')
        launcher.chmod(0o755)
