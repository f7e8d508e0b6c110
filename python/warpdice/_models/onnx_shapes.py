"""The type and shape of every tensor of an ONNX graph, once its inputs' shapes are known."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import onnx
from onnx import helper, numpy_helper, shape_inference
from onnx.reference import ReferenceEvaluator

from .builder import Dims, Shape, input_shape, symbol_values

# Larger constants are weights, and not shapes, axes or indices.
MAX_FOLDED_ELEMENTS = 1024
RANDOM = {
    "Bernoulli",
    "Multinomial",
    "RandomNormal",
    "RandomNormalLike",
    "RandomUniform",
    "RandomUniformLike",
}
ERRORS = (shape_inference.InferenceError, onnx.checker.ValidationError)


def is_standard(node: Any) -> bool:
    return node.domain in ("", "ai.onnx")


def subgraphs_of(node: Any) -> Iterator[Any]:
    for attribute in node.attribute:
        yield from [attribute.g] if attribute.HasField("g") else attribute.graphs


def reads_of(node: Any) -> list[str]:
    """Its inputs, and the tensors of outer graphs that its subgraphs use."""
    names = [name for name in node.input if name]
    for graph in subgraphs_of(node):
        used = [name for inner in graph.node for name in reads_of(inner)]
        own = {name for inner in graph.node for name in inner.output}
        own.update(value.name for value in (*graph.input, *graph.initializer))
        names += [name for name in (*used, *(out.name for out in graph.output)) if name not in own]
    return names


def declared_shape(value_type: Any) -> Shape | None:
    if not value_type.tensor_type.HasField("shape"):
        return None
    return [
        size.dim_value
        if size.HasField("dim_value") and size.dim_value >= 0
        else size.dim_param or None
        for size in value_type.tensor_type.shape.dim
    ]


class Tensors:
    """Infers shapes node by node. ONNX's own inference of a whole graph gives up at most shapes
    that are computed, so this evaluates the small constants that they are computed from."""

    def __init__(self, model: Any, dims: Dims) -> None:
        graph = model.graph
        self._model = model
        self._opsets = {
            "" if opset.domain == "ai.onnx" else opset.domain: opset.version
            for opset in model.opset_import
        }
        weights = [(tensor, tensor.dims) for tensor in graph.initializer]
        weights += [(sparse.values, sparse.dims) for sparse in graph.sparse_initializer]
        self._types = {
            tensor.name: helper.make_tensor_type_proto(tensor.data_type, shape)
            for tensor, shape in weights
        }
        # The tensors that depend on weights and shapes alone, and the values of the small ones.
        self.constants = set(self._types)
        self._values = {
            tensor.name: tensor
            for tensor in graph.initializer
            if math.prod(tensor.dims) <= MAX_FOLDED_ELEMENTS
            and tensor.data_location != onnx.TensorProto.EXTERNAL
        }
        self._declared = {
            value.name: value.type
            for value in (*graph.value_info, *graph.output)
            if declared_shape(value.type) is not None
        }
        # Old models list their weights among the inputs.
        inputs = {value.name: value.type for value in graph.input if value.name not in self._types}
        self.inputs = list(inputs)
        self._symbols = self._declare_inputs(inputs, dims)

    def _declare_inputs(self, inputs: Mapping[str, Any], dims: Dims) -> dict[str, int]:
        shapes = {}
        for name, value_type in inputs.items():
            given = dims.get(name)
            shape = declared_shape(value_type)
            if not value_type.HasField("tensor_type"):
                raise ValueError(f"input {name!r} is no tensor, so it has no fixed size")
            if shape is None and (given is None or isinstance(given, int)):
                raise ValueError(f"input {name!r} has no shape; give dims={{{name!r}: [...]}}")
            shapes[name] = [None] * len(given) if shape is None else shape  # type: ignore[arg-type]
        others = (
            size
            for value_type in self._declared.values()
            for size in declared_shape(value_type) or ()
            if isinstance(size, str)
        )
        symbols = symbol_values(dims, shapes, others)
        for name, value_type in inputs.items():
            self._types[name] = helper.make_tensor_type_proto(
                value_type.tensor_type.elem_type, input_shape(dims, symbols, name, shapes[name])
            )
        return symbols

    def shape_of(self, name: str) -> list[int]:
        return [size.dim_value for size in self._types[name].tensor_type.shape.dim]

    def element_type_of(self, name: str) -> int:
        return int(self._types[name].tensor_type.elem_type)

    def is_pure(self, node: Any) -> bool:
        """Whether it gives the same results each time. Nothing is known of a custom operator."""
        if node.op_type == "Dropout" and len(node.input) > 2 and node.input[2]:
            training = self._values.get(node.input[2])
            return training is not None and not numpy_helper.to_array(training).any()
        inner = (inner for graph in subgraphs_of(node) for inner in graph.node)
        return is_standard(node) and node.op_type not in RANDOM and all(map(self.is_pure, inner))

    def infer(self, node: Any, label: str, used: set[str]) -> None:
        """Finds the types of the node's outputs. Those that are not `used` may stay unknown."""
        reads = reads_of(node)
        if missing := [name for name in reads if name not in self._types]:
            raise ValueError(f"node {label!r} reads {missing[0]!r}, which no earlier node makes")
        inferred = self._inferred(node, label, reads)
        outputs = [name for name in node.output if name]
        for name in outputs:
            if known := self._fixed(inferred.get(name)) or self._fixed(self._declared.get(name)):
                self._types[name] = known
            elif name in used or name == outputs[0]:
                raise ValueError(
                    f"the size of {name!r}, from the {node.op_type} node {label!r}, depends on "
                    "the data or cannot be inferred; declare its shape in the graph's "
                    "value_info, or give its symbolic dimensions in dims"
                )
        if node.op_type in ("Shape", "Size") and is_standard(node):
            self.constants.update(outputs)
            self._values[outputs[0]] = self._measured(node)
        elif self.is_pure(node) and self.constants.issuperset(reads):
            self.constants.update(outputs)
            self._fold(node, reads, outputs)

    def has_type(self, name: str) -> bool:
        return name in self._types

    def _inferred(self, node: Any, label: str, reads: list[str]) -> dict[str, Any]:
        """Runs ONNX's inference on a graph of the one node, which expands function bodies too."""
        graph = helper.make_graph(
            [node],
            "node",
            [helper.make_value_info(name, self._types[name]) for name in dict.fromkeys(reads)],
            [],
            [self._values[name] for name in dict.fromkeys(reads) if name in self._values],
        )
        alone = helper.make_model(
            graph, opset_imports=self._model.opset_import, functions=self._model.functions
        )
        try:
            found = shape_inference.infer_shapes(alone, strict_mode=True, data_prop=True)
        except ERRORS as error:
            raise ValueError(f"node {label!r} does not suit its inputs: {error}") from None
        return {value.name: value.type for value in found.graph.value_info}

    def _fixed(self, value_type: Any) -> Any:
        """The type with numbers for all its dimensions, or None."""
        if value_type is None or (declared := declared_shape(value_type)) is None:
            return None
        shape = [self._symbols.get(size) if isinstance(size, str) else size for size in declared]
        element_type = value_type.tensor_type.elem_type
        return None if None in shape else helper.make_tensor_type_proto(element_type, shape)

    def _measured(self, node: Any) -> Any:
        shape = self.shape_of(node.input[0])
        if node.op_type == "Size":
            return helper.make_tensor(
                node.output[0], onnx.TensorProto.INT64, [], [math.prod(shape)]
            )
        ends = {attribute.name: attribute.i for attribute in node.attribute}
        shape = shape[ends.get("start") : ends.get("end")]
        return helper.make_tensor(node.output[0], onnx.TensorProto.INT64, [len(shape)], shape)

    def _fold(self, node: Any, reads: list[str], outputs: list[str]) -> None:
        is_small = all(
            name in self._types and math.prod(self.shape_of(name)) <= MAX_FOLDED_ELEMENTS
            for name in outputs
        )
        if not is_small or not all(name in self._values for name in reads):
            return
        feeds = {name: numpy_helper.to_array(self._values[name]) for name in reads}
        graph = helper.make_graph(
            [node],
            "node",
            [helper.make_value_info(name, self._types[name]) for name in feeds],
            [helper.make_value_info(name, self._types[name]) for name in outputs],
        )
        try:
            results = ReferenceEvaluator(graph, opsets=self._opsets).run(None, feeds)
        except (RuntimeError, TypeError, ValueError, onnx.checker.ValidationError):
            # If a shape needs the value, the node that has that shape is refused.
            return
        for name, result in zip(outputs, results, strict=True):
            dtype = helper.tensor_dtype_to_np_dtype(self.element_type_of(name))
            self._values[name] = numpy_helper.from_array(result.astype(dtype), name)
