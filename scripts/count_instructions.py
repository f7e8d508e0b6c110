#!/usr/bin/env python3
"""Print each engine's GPU instructions per word in the benchmark's loop, with the sum's own.

Give it the path of warpdice-bench. Needs CUDA's cuobjdump and nvdisasm.
"""

import re
import subprocess
import sys

WORDS_IN_A_PASS = 32
INSTRUCTION_BYTES = 16


def output_of(*command: str) -> str:
    """Return what a command prints."""
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def loop_lengths(code: str) -> list[int]:
    """Return the instructions from each backward branch's target up to the branch."""
    branches = re.findall(r"/\*([0-9a-f]{4,})\*/[^;]*\bBRA\b[^;]*0x([0-9a-f]+)", code)
    spans = [int(place, 16) - int(target, 16) for place, target in branches]
    return [span // INSTRUCTION_BYTES + 1 for span in spans if span > 0]


def main() -> None:
    """Print a line for each kernel that sums words in one loop without another inside."""
    for function in output_of("cuobjdump", "-sass", sys.argv[1]).split("Function : ")[1:]:
        name = re.sub(
            r"\w+::|\(anonymous namespace\)::", "", output_of("c++filt", function.split()[0])
        )
        kernel = re.search(r"sum_from_\w+<(.*), (OneWord|FourWords)>", name)
        loops = loop_lengths(function)
        if kernel and len(loops) == 1:
            print(f"{kernel[1]:<32}{kernel[2]:<12}{loops[0] / WORDS_IN_A_PASS:6.1f}")


if __name__ == "__main__":
    main()
