"""The planner on neural networks, against greedy packing and against ExecuTorch's planner.

Usage: models.py [FOLDER]. The folder holds traced graphs, whose statements are named after their
primitives. The other tables need onnx, or torchvision and executorch, and are left out without.
"""

import importlib.util
import json
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import warpdice

MIB = 2**20
ELEMENTWISE = {
    *("add", "add_any", "div", "exp", "gt", "integer_pow", "max", "mul", "neg"),
    *("one_minus_square", "rsqrt", "select_n", "sub", "tanh"),
}


def report(name: str, program: dict[str, Any], capacity: int | None = None) -> None:
    start = time.process_time()
    plan = warpdice.plan(program, capacity=capacity)
    seconds = time.process_time() - start
    without = warpdice.plan(program, capacity=capacity, in_place=False)
    sizes = plan.greedy_bytes, without.arena_bytes, plan.arena_bytes, plan.lower_bound_bytes
    columns = "".join(f"{size / MIB:14.2f}" for size in sizes)
    print(f"{name:36}{columns}{plan.added_cost:8.0f}{seconds:9.2f}")


def traced_graphs(folder: Path) -> None:
    for path in sorted(folder.glob("*.json")):
        program = json.loads(path.read_text())
        for statement in program["statements"]:
            statement.update({"cost": 1} if statement["writes"] else {})
        if path.stem == "gpt12_training":
            for mib in (2000, 1000, 600, 400):
                report(f"{path.stem} in {mib} MiB", program, mib * MIB)
        for statement in program["statements"]:
            if statement["name"].rpartition("_")[0] in ELEMENTWISE:
                statement["may_overwrite"] = statement["reads"]
        report(path.stem, program)


def onnx_models() -> None:
    import onnx

    for path in sorted(Path(onnx.__file__).parent.glob("backend/test/data/light/*.onnx")):
        report(path.name, warpdice.array_program(path))


def executorch_models() -> None:
    import torch
    import torchvision
    from executorch import exir
    from executorch.runtime import Runtime
    from warpdice.executorch import memory_planning_pass

    print(f"\n{'ExecuTorch, MiB':36}{'its greedy':>14}{'warpdice':>14}  outputs")
    image = torch.randn(1, 3, 224, 224)
    for name in ("mobilenet_v2", "resnet18", "shufflenet_v2_x1_0", "squeezenet1_1"):
        program = torch.export.export(torchvision.models.get_model(name).eval(), (image,))
        columns, outputs = "", []
        for options in ({}, {"memory_planning_pass": memory_planning_pass()}):
            lowered = exir.to_edge(program).to_executorch(exir.ExecutorchBackendConfig(**options))
            sizes = lowered.executorch_program.execution_plan[0].non_const_buffer_sizes
            columns += f"{sum(sizes) / MIB:14.2f}"
            loaded = Runtime.get().load_program(lowered.buffer)
            outputs.append(loaded.load_method("forward").execute([image])[0].clone())
        print(f"{name:36}{columns}  {'equal' if torch.equal(*outputs) else 'DIFFERENT'}")


def main() -> None:
    warnings.simplefilter("ignore")
    columns = "".join(f"{name:>14}" for name in ("greedy", "not in place", "arena", "lower bound"))
    print(f"{'MiB':36}{columns}{'cost':>8}{'seconds':>9}")
    if len(sys.argv) > 1:
        traced_graphs(Path(sys.argv[1]))
    if importlib.util.find_spec("onnx"):
        onnx_models()
    if importlib.util.find_spec("executorch") and importlib.util.find_spec("torchvision"):
        executorch_models()


if __name__ == "__main__":
    main()
