"""A memory planning algorithm for ExecuTorch. Importing this module imports ExecuTorch."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from executorch.exir.memory_planning import (
    MemoryAlgoResult,
    MemoryPlanningAlgorithmSuite,
    SpecAllocResult,
)
from executorch.exir.passes import MemoryPlanningPass

from ._planning import pack

__all__ = ["algorithm", "memory_planning_pass"]


def memory_planning_pass(**options: Any) -> Any:
    """Return a pass for `ExecutorchBackendConfig(memory_planning_pass=...)` that uses `algorithm`.

    The options are those of ExecuTorch's `MemoryPlanningPass`, such as `alloc_graph_input`.
    """
    suite = MemoryPlanningAlgorithmSuite(algo_list=[algorithm])
    return MemoryPlanningPass(memory_planning_algo=suite, **options)


def algorithm(
    alignment: int,
    specs: Iterable[Any],
    graph_module: Any,
    graph_signature: Any,
    extra_padding: int = 0,
) -> Any:
    """Pack the tensors of each memory pool with `warpdice.pack`.

    It has the signature that `MemoryPlanningAlgorithmSuite(algo_list=[...])` expects. ExecuTorch
    fixes the order and the lifetimes, so only the offsets are chosen.
    """
    specs = list(specs)
    # A tensor that an operation makes in place lies inside another, whose life must cover its own.
    lives: dict[int, dict[Any, tuple[int, int]]] = defaultdict(dict)
    for spec in specs:
        spec.realign(alignment)
        root, _ = _root_of(spec)
        first, last = lives[_pool_of(root)].get(root, root.lifetime)
        lives[_pool_of(root)][root] = min(first, spec.lifetime[0]), max(last, spec.lifetime[1])

    # The subgraphs of control flow have the start of each pool.
    reserved = dict(enumerate(getattr(graph_module, "input_mem_buffer_sizes", None) or ()))
    sizes = [reserved.get(pool, 0) for pool in range(max(1, *lives, *reserved, 0) + 1)]
    offsets: dict[Any, int] = {}
    for pool, roots in lives.items():
        packing = pack(
            {
                "lower": first,
                "upper": last + 1,
                "size": root.allocated_memory,
                "alignment": alignment,
            }
            for root, (first, last) in roots.items()
        )
        start = -(-sizes[pool] // alignment) * alignment
        offsets.update(zip(roots, (start + offset for offset in packing.offsets), strict=True))
        sizes[pool] = start + packing.height + extra_padding

    results = {}
    for spec in specs:
        root, shift = _root_of(spec)
        # Offsets are free, so no tensor belongs to one of ExecuTorch's shared memory objects.
        results[spec] = SpecAllocResult(_pool_of(root), None, offsets[root] + shift)
    return MemoryAlgoResult(results, sizes)


def _pool_of(spec: Any) -> int:
    return 1 if spec.mem_id is None else int(spec.mem_id)


def _root_of(spec: Any) -> tuple[Any, int]:
    """The tensor that holds its bytes, and its offset there."""
    shift = 0
    while getattr(spec, "storage_base", None) is not None:
        spec, shift = spec.storage_base, shift + spec.storage_base_offset
    return spec, shift
