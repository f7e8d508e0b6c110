"""An ONNX model as an array program."""

# ruff: noqa: SIM905 (the lists of operators would take a line for each name)

import math
from collections import Counter
from pathlib import Path
from typing import Any

import onnx
from google.protobuf.message import DecodeError

from .builder import Builder, Dims, Statement
from .onnx_shapes import Tensors, is_standard, reads_of

# Their result has the bytes of their first input. So has a Dropout's, outside training.
VIEWS = frozenset("Dropout Flatten Identity Reshape Squeeze Unsqueeze".split())
# Each element of their result needs only the same element of an input of the same shape.
ELEMENTWISE = frozenset(
    """Abs Acos Acosh Add And Asin Asinh Atan Atanh BatchNormalization BitShift BitwiseAnd
    BitwiseNot BitwiseOr BitwiseXor Cast CastLike Ceil Celu Clip Cos Cosh Div Elu Equal Erf Exp
    Floor Gelu Greater GreaterOrEqual HardSigmoid HardSwish LeakyRelu Less LessOrEqual Log Max Mean
    Min Mish Mod Mul Neg Not Or PRelu Pow Reciprocal Relu Round Selu Shrink Sigmoid Sign Sin Sinh
    Softplus Softsign Sqrt Sub Sum Swish Tan Tanh ThresholdedRelu Where Xor""".split()
)
# Runtimes fold these over their inputs from the left, and so write the result before the third.
VARIADIC = frozenset("Max Mean Min Sum".split())


def program_of(model: Any, dims: Dims) -> dict[str, Any]:
    if isinstance(model, Path):
        model = _loaded(model)
    graph = model.graph
    tensors = Tensors(model, dims)
    builder = Builder()
    builder.inputs = tensors.inputs
    builder.outputs = [value.name for value in graph.output]
    builder.arrays = {name: {"bytes": _bytes_of(tensors, name)} for name in tensors.inputs}
    used = {name for node in graph.node for name in reads_of(node)}.union(builder.outputs)
    counts = Counter(node.name for node in graph.node)
    for number, node in enumerate(graph.node):
        label = node.name if node.name and counts[node.name] == 1 else f"{node.op_type}#{number}"
        tensors.infer(node, label, used)
        _add(builder, tensors, node, label, used)
    if missing := [name for name in builder.outputs if not tensors.has_type(name)]:
        raise ValueError(f"no node makes the output {missing[0]!r}")
    return builder.program()


def _loaded(path: Path) -> Any:
    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
    except DecodeError as error:
        raise ValueError(f"'{path}' is no ONNX model, or is cut short: {error}") from None
    if not model.HasField("graph") or not model.opset_import:
        raise ValueError(f"'{path}' is no ONNX model, or is cut short: it has no graph or no opset")
    return model


def _add(builder: Builder, tensors: Tensors, node: Any, label: str, used: set[str]) -> None:
    writes = [name for name in node.output if tensors.has_type(name)]
    if writes and tensors.constants.issuperset(writes):
        return
    if twice := [name for name in writes if name in builder.arrays]:
        raise ValueError(f"node {label!r} makes {twice[0]!r}, which is there already")
    is_pure = tensors.is_pure(node)
    operation = node.op_type if is_standard(node) else None
    is_view = operation in VIEWS and is_pure and used.isdisjoint(writes[1:])
    if is_view and node.input[0] in builder.arrays:
        if _bytes_of(tensors, writes[0]) != _bytes_of(tensors, node.input[0]):
            raise ValueError(
                f"node {label!r} cannot give the shape {tensors.shape_of(writes[0])} to a tensor "
                f"of the shape {tensors.shape_of(node.input[0])}"
            )
        builder.arrays[writes[0]] = {"view_of": node.input[0]}
        return
    builder.arrays.update({name: {"bytes": _bytes_of(tensors, name)} for name in writes})
    hints: list[str] = []
    # A BatchNormalization with more outputs is training, and takes statistics of its input.
    if operation in ELEMENTWISE and len(node.output) == 1:
        late = node.input[2:] if operation in VARIADIC else ()
        result = tensors.shape_of(writes[0]), _bytes_of(tensors, writes[0])
        hints = [
            name
            for name in node.input
            if name in builder.arrays
            and name not in late
            and (tensors.shape_of(name), _bytes_of(tensors, name)) == result
        ]
    builder.statements.append(Statement(label, reads_of(node), writes, hints, is_pure))


def _bytes_of(tensors: Tensors, name: str) -> int:
    """A type of less than 8 bits gets a byte for each element, which is enough in any packing."""
    element_type = tensors.element_type_of(name)
    if element_type in (onnx.TensorProto.STRING, onnx.TensorProto.UNDEFINED):
        raise ValueError(f"{name!r} holds strings or has no type, so it has no fixed size")
    size: int = onnx.helper.tensor_dtype_to_np_dtype(element_type).itemsize
    return size * math.prod(tensors.shape_of(name))
