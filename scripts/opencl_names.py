"""Write the macros that keep the portable sources' names out of users' OpenCL programs.

OpenCL C has no namespaces, and a program may want both precisions. With --check, only say
whether the two files are up to date.
"""

import re
import sys
from pathlib import Path

KERNEL = Path(__file__).resolve().parents[1] / "include" / "warpdice" / "kernel"
SHARED = ["opencl/base.cl", "opencl/warp.cl", "opencl/public_integers.cl"]
IN_EACH_PRECISION = ["opencl/precision.cl", "opencl/public_samplers.cl"]
DEFINITION = re.compile(
    r"^(?:WARPDICE_(?:INLINE|FORMULA|FOR_LANE_WORDS|CONSTANT) [\w ]*?(\w+)(?:\(| =|\[)"
    r"|struct (\w+) \{|typedef [\w ]*?(\w+);)",
    re.MULTILINE,
)
HEADING = "// Written by scripts/opencl_names.py.\n"


def names_in(path: Path) -> set[str]:
    """Find what the file and those that it includes define, but for what users call."""
    text = path.read_text()
    names = {"".join(groups) for groups in DEFINITION.findall(text)}
    for included in re.findall(r'^#include "(.*)"', text, re.MULTILINE):
        names |= names_in(path.parent / included)
    return {name for name in names if not name.startswith(("wd_", "WARPDICE_"))}


def main() -> None:
    """Write or check the files."""
    shared, own = (
        sorted(set().union(*(names_in(KERNEL / file) for file in files)))
        for files in (SHARED, IN_EACH_PRECISION)
    )
    hide = [f"#define {name} wd_own_{name}\n" for name in shared]
    hide += [f"#define {name} WARPDICE_OWN({name})\n" for name in own]
    free = [f"#undef {name}\n" for name in [*shared, *own, "real"]]
    for name, lines in (("hide_names.inc", hide), ("free_names.inc", free)):
        path, text = KERNEL / "opencl" / name, HEADING + "".join(lines)
        if "--check" not in sys.argv:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"{path} is out of date: run {sys.argv[0]}")


if __name__ == "__main__":
    main()
