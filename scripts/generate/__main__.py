"""Write all that follows from the files in include/warpdice/kernel/distributions/.

Run it as `python3 -m scripts.generate` in the project's root. With --check, it only says whether
the output is up to date.
"""

import sys

from . import cpp, derivatives, docs, frameworks, opencl, python
from .descriptions import ROOT, DescriptionError, read_all


def main() -> None:
    """Write the files that differ, so that an edit rebuilds no more than it must."""
    wanted: dict[str, str] = {}
    try:
        distributions = read_all()
        for writer in (cpp, derivatives, opencl, python, frameworks, docs):
            wanted |= writer.files(distributions)
    except DescriptionError as error:
        sys.exit(str(error))
    paths = {ROOT / name: text for name, text in wanted.items()}
    folders = {path.parent for path in paths if "generated" in path.relative_to(ROOT).parts}
    left_over = [path for folder in folders for path in folder.glob("*.*") if path not in paths]
    stale = [
        path
        for path, text in paths.items()
        if not path.exists() or path.read_text(encoding="utf-8") != text
    ]
    if "--check" in sys.argv and stale + left_over:
        names = ", ".join(str(path.relative_to(ROOT)) for path in stale + left_over)
        sys.exit(f"out of date: {names}. Run python3 -m scripts.generate")
    for path in stale:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(paths[path], encoding="utf-8")
        print("wrote", path.relative_to(ROOT))
    for path in left_over:
        path.unlink()
        print("removed", path.relative_to(ROOT))


main()
