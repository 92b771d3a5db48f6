"""extract.py FOLDER PAGE...: writes each code sample of the pages to a file, and lists them."""

import re
import sys
from pathlib import Path

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
written = []
for page in map(Path, sys.argv[2:]):
    samples = re.findall(r"^```(cpp|c|toml)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    for number, (language, text) in enumerate(samples, 1):
        path = folder / f"{page.stem.lower()}-{number}.{language}"
        if not path.exists() or path.read_text() != text:
            path.write_text(text)
        written.append(str(path))
print(";".join(written), end="")
