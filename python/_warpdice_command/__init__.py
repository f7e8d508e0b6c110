"""Starts the `warpdice` command, which is inside the package's compiled module.

It stands apart from the package, whose import would spend most of a short command's time on NumPy.
"""

import ctypes
import os
import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec


def main() -> int:
    """Runs the command with the process's arguments, and returns its exit status."""
    package = find_spec("warpdice")
    core = package and PathFinder.find_spec("_core", package.submodule_search_locations)
    if core is None or core.origin is None:
        sys.exit("warpdice: the package's compiled module is missing; install it again")
    # The viewer and MPI are modules that use the library's symbols.
    library = ctypes.CDLL(core.origin, ctypes.RTLD_GLOBAL)
    words = [os.fsencode(word) for word in sys.argv]
    arguments = (ctypes.c_char_p * (len(words) + 1))(*words, None)
    return int(library.warpdice_run_command(len(words), arguments, os.fsencode(core.origin)))
