"""Neural networks as array programs. ONNX and PyTorch are imported only when a model needs them."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._arguments import path_to_read, shown
from .builder import Dims

__all__ = ["Dims", "array_program", "is_model"]


def array_program(model: Any, *, dims: Dims | None = None) -> dict[str, Any]:
    """Describe a model as the array program that `plan` and `warpdice plan` read.

    Each operation becomes a statement with a cost of 1, and each tensor an array of its name.
    Views share the bytes of their bases, and elementwise operations may overwrite their operands.
    Weights stay outside the arena.

    Parameters
    ----------
    model : onnx.ModelProto, torch.export.ExportedProgram or path
        A path must end in .onnx or .pt2. PyTorch unpickles a .pt2 file, so it must be trusted.
    dims : dict, optional
        Maps the name of a symbolic dimension to its value, or that of an input to its shape.

    Returns
    -------
    dict
        The program, which may be edited, or saved with `json.dump`.
    """
    if dims is not None and not isinstance(dims, Mapping):
        raise ValueError(f"dims must be a dict, such as {{'batch': 1}}, got {shown(dims)}")
    library = _library_of(model)
    if library is None:
        raise ValueError(
            "model must be an onnx.ModelProto, the result of torch.export.export, "
            f"or an .onnx or .pt2 file, got {shown(model)}"
        )
    if isinstance(model, str | os.PathLike):
        model = Path(os.fsdecode(path_to_read(model)))
    try:
        if library == "onnx":
            from .from_onnx import program_of
        else:
            from .from_torch import program_of
    except ModuleNotFoundError as error:
        if error.name != library:
            raise
        raise ModuleNotFoundError(
            f"reading '{model}' needs {library}: pip install {library}", name=library
        ) from None
    return program_of(model, dims or {})


def is_model(source: Any) -> bool:
    return _library_of(source) is not None


def _library_of(source: Any) -> str | None:
    if isinstance(source, str | os.PathLike):
        return {".onnx": "onnx", ".pt2": "torch"}.get(Path(os.fsdecode(source)).suffix.lower())
    # A model of a library that was never imported cannot exist.
    for module, name in (("onnx", "ModelProto"), ("torch.export", "ExportedProgram")):
        if isinstance(source, getattr(sys.modules.get(module), name, ())):
            return module.partition(".")[0]
    return None
