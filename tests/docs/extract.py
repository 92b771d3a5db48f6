"""extract.py FOLDER PAGE...: writes each code sample of the pages to a file, and lists them.

It also joins the C++ ones into all.cpp, as compiling them apart takes ten times as long. That
program runs the sample that its argument names.
"""

import re
import sys
from pathlib import Path

SAMPLE = re.compile(r"^```(cpp|c|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^#include .*$", re.MULTILINE)
SPECIALISATION = re.compile(r"^template <>\n.*?^};$", re.MULTILINE | re.DOTALL)


def write(path: Path, text: str) -> None:
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def in_namespace(space: str, text: str) -> str:
    """Keeps each line's number. `main` must come last."""
    # Only the real `main` may end without a return.
    text = INCLUDE.sub("", text).rstrip().removesuffix("}") + "return 0; }"
    # One of Retcon's templates cannot be specialised inside another namespace.
    types = re.findall(r"^struct (\w+) ", text, re.MULTILINE)

    def lift(found: re.Match[str]) -> str:
        lifted = re.sub(rf"\b({'|'.join(types)})\b", rf"{space}::\1", found[0])
        return f"}} {lifted} namespace {space} {{"

    return f"namespace {space} {{ {SPECIALISATION.sub(lift, text)} }}\n"


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    written, bodies, calls = [], "", ""
    includes = {"#include <cstdio>", "#include <string_view>"}
    for page in map(Path, sys.argv[2:]):
        for number, (language, text) in enumerate(SAMPLE.findall(page.read_text()), 1):
            path = folder / f"{page.stem.lower()}-{number}.{language}"
            write(path, text)
            written.append(str(path))
            if language != "cpp":
                continue
            space = "sample_" + path.stem.replace("-", "_")
            includes.update(INCLUDE.findall(text))
            bodies += f'#line 1 "{path}"\n{in_namespace(space, text)}'
            arguments = "" if "int main()" in text else "argc - 1, argv + 1"
            calls += f'  if (name == "{path.stem}") return {space}::main({arguments});\n'
    write(
        folder / "all.cpp",
        "\n".join(sorted(includes))
        + f"\n{bodies}int main(int argc, char** argv) {{\n"
        + f'  const std::string_view name = argc > 1 ? argv[1] : "";\n{calls}'
        + '  std::puts("there is no such sample");\n  return 2;\n}\n',
    )
    print(";".join(written), end="")


if __name__ == "__main__":
    main()
