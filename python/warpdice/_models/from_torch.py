"""A `torch.export` program as an array program.

The graph runs on fake tensors, which have shapes and strides but no data. Results that share a
storage there are views, so no list of operations has to be kept in step with PyTorch's.
"""

# ruff: noqa: SIM905 (the lists of operators would take a line for each name)

import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch._ops import HigherOrderOperator
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.export.graph_signature import InputKind
from torch.multiprocessing.reductions import StorageWeakRef
from torch.utils._pytree import tree_leaves

from .builder import Builder, Dims, Statement, input_shape, symbol_values

# These are elementwise outside training, but some versions of PyTorch do not tag them so.
ELEMENTWISE = frozenset(
    """_native_batch_norm_legit_no_training batch_norm elu gelu hardsigmoid hardswish hardtanh
    leaky_relu mish relu6 silu softplus""".split()
)


def program_of(model: Any, dims: Dims) -> dict[str, Any]:
    if isinstance(model, Path):
        if not zipfile.is_zipfile(model):
            raise ValueError(f"'{model}' was not written by torch.export.save, or is cut short")
        model = torch.export.load(model)
    mode = FakeTensorMode(allow_non_fake_inputs=True)
    with mode, torch.no_grad():
        tracer = Tracer(model)
        tracer.run(*_fake_inputs(model, dims), enable_io_processing=False)
    return tracer.builder.program()


def _user_inputs(model: Any) -> set[str]:
    specs = model.graph_signature.input_specs
    return {spec.arg.name for spec in specs if spec.kind == InputKind.USER_INPUT}


def _fake_inputs(model: Any, dims: Dims) -> list[Any]:
    examples = {
        node.name: node.meta.get("val") for node in model.graph.find_nodes(op="placeholder")
    }
    is_users = _user_inputs(model)
    shapes = {
        name: [size if isinstance(size, int) else str(size) for size in example.shape]
        for name, example in examples.items()
        if name in is_users and isinstance(example, torch.Tensor)
    }
    numbers = {
        name: str(value) for name, value in examples.items() if isinstance(value, torch.SymInt)
    }
    symbols = symbol_values(dims, shapes, numbers.values())
    for symbol, allowed in model.range_constraints.items():
        # Export assumes sizes of at least 2, but its programs take 0 and 1 as well.
        least = allowed.lower if allowed.lower > 2 else 0
        if str(symbol) in symbols and not least <= symbols[str(symbol)] <= allowed.upper:
            raise ValueError(
                f"dims gives {str(symbol)!r} the value {symbols[str(symbol)]}, but the program was "
                f"exported for {allowed.lower} to {allowed.upper}"
            )
    inputs = []
    for name, example in examples.items():
        if name in numbers:
            inputs.append(input_shape({}, symbols, name, [numbers[name]])[0])
        elif isinstance(example, torch.Tensor):
            shape = (
                input_shape(dims, symbols, name, shapes[name]) if name in shapes else example.shape
            )
            inputs.append(_fake_like(example, shape))
        else:
            inputs.append(example)
    return inputs


def _fake_like(example: Any, shape: Any) -> Any:
    options = {"dtype": example.dtype, "device": example.device}
    if all(isinstance(size, int) for size in (*example.shape, *example.stride())):
        return torch.empty_strided(shape, example.stride(), **options)
    return torch.empty_permuted(shape, example.dim_order(), **options)


def _tensors_in(value: Any) -> list[Any]:
    return [leaf for leaf in tree_leaves(value) if isinstance(leaf, torch.Tensor)]


def _span_of(tensor: Any) -> tuple[int, int]:
    """The offset of its first element in its storage, and the bytes from there to its last."""
    steps = zip(tensor.shape, tensor.stride(), strict=True)
    elements = 1 + sum((size - 1) * stride for size, stride in steps)
    size = tensor.element_size()
    return (tensor.storage_offset() * size, elements * size) if tensor.numel() else (0, 0)


def _layout_of(tensor: Any) -> tuple[Any, ...]:
    """The stride of an axis of one element means nothing."""
    steps = zip(tensor.shape, tensor.stride(), strict=True)
    return tensor.element_size(), [(size, stride if size > 1 else 0) for size, stride in steps]


@dataclass
class Traits:
    """What a node does besides making its results. `updates` are operands that it writes."""

    updates: list[Any]
    is_pure: bool = True
    is_elementwise: bool = False
    runs_for_its_effect: bool = False


def _traits_of(node: Any) -> Traits:
    if isinstance(node.target, HigherOrderOperator):
        # Its subgraphs may do anything to its operands.
        return Traits(node.all_input_nodes, is_pure=False, runs_for_its_effect=True)
    schema = getattr(node.target, "_schema", None)
    if schema is None or schema.name == "aten::_assert_tensor_metadata":
        return Traits([])
    given = {arg.name: arg.default_value for arg in schema.arguments}
    given |= dict(zip(given, node.args, strict=False)) | node.kwargs
    written = [
        given[arg.name]
        for arg in schema.arguments
        if arg.alias_info is not None and arg.alias_info.is_write
    ]
    # Normalisations in training update their running statistics without saying so.
    if is_training := bool(given.get("training") or given.get("use_input_stats")):
        written += [given.get("running_mean"), given.get("running_var")]
    is_random = (
        torch.Tag.nondeterministic_seeded in node.target.tags
        and given.get("dropout_p") != 0
        and given.get("train") is not False
    )
    is_listed = schema.name.removeprefix("aten::") in ELEMENTWISE and not is_training
    return Traits(
        [leaf for leaf in tree_leaves(written) if isinstance(leaf, torch.fx.Node)],
        is_pure=bool(schema.returns) and not is_random,
        is_elementwise=is_listed or torch.Tag.pointwise in node.target.tags,
        runs_for_its_effect=not schema.returns,
    )


class Tracer(torch.fx.Interpreter):  # type: ignore[misc]
    """An array has the name of its node. The results of a node that has several are `node[0]` and
    so on, and its getitem nodes are views of those."""

    def __init__(self, model: Any) -> None:
        super().__init__(model.graph_module, garbage_collect_values=False)
        self.extra_traceback = False
        self.builder = Builder()
        self._user_inputs = _user_inputs(model)
        # The array that holds each storage, and the arrays of each node's results.
        self._bases: dict[Any, str] = {}
        self._names: dict[Any, list[str]] = {}
        self._weights: set[str] = set()

    def run_node(self, node: Any) -> Any:
        try:
            result = super().run_node(node)
        except RuntimeError as error:
            raise ValueError(
                f"the result of node {node.name!r} ({node.target}) depends on the data, or does "
                f"not exist for these shapes: {error}"
            ) from None
        if node.op == "output":
            self.builder.outputs += self._arrays_of(node.all_input_nodes)
        elif node.op == "call_function":
            self._add_call(node, result)
        elif node.name in self._user_inputs:
            self.builder.inputs += self._declare(node, result)
        else:
            self._names[node] = [node.name] if isinstance(result, torch.Tensor) else []
            for tensor in _tensors_in(result):
                self._weights.add(self._bases.setdefault(self._key_of(tensor), node.name))
        return result

    @staticmethod
    def _key_of(tensor: Any) -> Any:
        return StorageWeakRef(tensor.untyped_storage())

    def _arrays_of(self, nodes: Any) -> list[str]:
        return [name for node in nodes for name in self._names[node]]

    def _declare(self, node: Any, result: Any) -> list[str]:
        """Declares the arrays and views of a node's results, and returns the new arrays."""
        tensors = _tensors_in(result)
        is_single = isinstance(result, torch.Tensor)
        names = self._names[node] = []
        made = []
        for number, tensor in enumerate(tensors):
            name = node.name if is_single else f"{node.name}[{number}]"
            offset, size = _span_of(tensor)
            base = self._bases.get(self._key_of(tensor))
            if base is None:
                whole = tensor.untyped_storage().nbytes()
                base = name if (offset, size) == (0, whole) else f"{name}.storage"
                self._bases[self._key_of(tensor)] = base
                self.builder.arrays[base] = {"bytes": whole}
                made.append(base)
            if base != name and base not in self._weights:
                self.builder.arrays[name] = {"view_of": base, "offset": offset, "bytes": size}
            names.append(base if base in self._weights else name)
        return made

    def _add_call(self, node: Any, result: Any) -> None:
        made = self._declare(node, result)
        traits = _traits_of(node)
        updated = self._arrays_of(traits.updates)
        for name in updated:
            self._note_update(self.builder.arrays.get(name, {}).get("view_of", name))
        # A view, or a query of a shape, is no statement.
        if made or updated or traits.runs_for_its_effect:
            reads = self._arrays_of(node.all_input_nodes)
            hints = self._same_layouts(node, result) if traits.is_elementwise and made else []
            self.builder.statements.append(
                Statement(node.name, reads, made + updated, hints, traits.is_pure)
            )

    def _note_update(self, base: str) -> None:
        if base in self._weights:
            # It stays outside the arena, but an array of no bytes keeps its uses in order.
            self.builder.arrays[base] = {"bytes": 0}
            self.builder.inputs.append(base)
        elif base in self._user_inputs:
            self.builder.outputs.append(base)

    def _same_layouts(self, node: Any, result: Any) -> list[str]:
        wanted = _layout_of(_tensors_in(result)[0])
        return self._arrays_of(
            operand
            for operand in node.all_input_nodes
            if isinstance(self.env[operand], torch.Tensor)
            and _layout_of(self.env[operand]) == wanted
        )
