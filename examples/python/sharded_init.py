"""Initialises a model that is sharded over two processes, and compares it with an unsharded one.

Each process draws only its own part of each weight, and nothing is sent between them.
"""

import tempfile
from pathlib import Path

import torch
import warpdice.torch as wt
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module

RANKS = 2


def empty_model() -> torch.nn.Module:
    """On the meta device it takes no memory, however large it is."""
    with torch.device("meta"):
        return torch.nn.Sequential(
            torch.nn.Linear(64, 256), torch.nn.GELU(), torch.nn.Linear(256, 64)
        )


def initialised(model: torch.nn.Module) -> torch.nn.Module:
    model.to_empty(device="cpu")
    key = wt.key(42)
    for number, weight in enumerate(model.parameters()):
        wt.truncated_normal_(wt.fold_in(key, number), weight, 0.0, 0.02, -0.04, 0.04)
    return model


def work(rank: int, rendezvous: Path) -> None:
    torch.distributed.init_process_group("gloo", rendezvous.as_uri(), rank=rank, world_size=RANKS)
    plan = {"0": ColwiseParallel(), "2": RowwiseParallel()}
    sharded = initialised(
        parallelize_module(empty_model(), init_device_mesh("cpu", (RANKS,)), plan)
    )
    whole = initialised(empty_model())
    for part, weight in zip(sharded.parameters(), whole.parameters(), strict=True):
        assert torch.equal(part.full_tensor(), weight)
    held = sum(part.to_local().numel() for part in sharded.parameters())
    print(f"Rank {rank} drew {held} weights, which are equal to the unsharded model's.")
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        torch.multiprocessing.start_processes(
            work, (Path(folder) / "rendezvous",), RANKS, start_method="fork"
        )
