"""Where the kernel headers are."""

from pathlib import Path

from . import _core


def get_include() -> str:
    """The folder to put on a compiler's include path, for the headers `<warpdice/kernel/...>`.

    They compile under NVRTC, nvcc and host compilers, from C++17 on.

    Examples
    --------
    >>> warpdice.get_include().endswith("include")
    True
    """
    # In an editable installation, they lie beside the compiled module and not beside this file.
    return str(Path(_core.__file__).parent / "include")
