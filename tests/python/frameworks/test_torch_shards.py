"""DTensor, over local processes on the CPU."""

import subprocess
import sys
from pathlib import Path

import pytest

torch = pytest.importorskip("torch")
wt = pytest.importorskip("warpdice.torch")

RANKS = 4


def check_placements(rank, rendezvous):
    from torch.distributed.device_mesh import init_device_mesh
    from torch.distributed.tensor import DTensor, Partial, Replicate, Shard, distribute_tensor
    from torch.distributed.tensor.placement_types import _StridedShard

    torch.distributed.init_process_group(
        "gloo", f"file://{rendezvous}", rank=rank, world_size=RANKS
    )
    line, square = init_device_mesh("cpu", (RANKS,)), init_device_mesh("cpu", (2, 2))
    key = wt.key(3)
    cases = [(line, [placement]) for placement in (Shard(0), Shard(1), Shard(2), Replicate())]
    cases += [
        (square, pair)
        for pair in ([Shard(1), Shard(0)], [Shard(1), Shard(1)], [Replicate(), Shard(2)])
    ]
    cases += [
        (square, [_StridedShard(0, split_factor=2), last]) for last in (Shard(0), Replicate())
    ]
    # Lengths that do not divide evenly leave some ranks with nothing.
    for mesh, placements in cases:
        shapes = torch.linspace(0.5, 2, 7).reshape(7, 1)
        for own in (key, wt.split(key, 8)):
            whole = wt.gamma_(own, torch.empty(8, 7, 2), shapes)
            weight = torch.nn.Parameter(distribute_tensor(torch.zeros(8, 7, 2), mesh, placements))
            wt.gamma_(own, weight, shapes)
            assert torch.equal(
                weight.to_local(), distribute_tensor(whole, mesh, placements).to_local()
            )
        dropped = wt.dropout(key, weight, 0.5)
        assert dropped.placements == weight.placements
        dropped.to_local().sum().backward()
        for got, wanted in (
            (dropped, wt.dropout(key, whole, 0.5)),
            (weight.grad, wt.dropout(key, torch.ones_like(whole), 0.5)),
            (
                wt.stochastic_round(key, weight, torch.bfloat16),
                wt.stochastic_round(key, whole, torch.bfloat16),
            ),
        ):
            # PyTorch 2.11 replicates the gradient of an uneven shard.
            assert torch.equal(
                got.to_local(), distribute_tensor(wanted, mesh, got.placements).to_local()
            )
    for operation in ("sum", "max"):
        partial = DTensor.from_local(torch.ones(3, 5), square, [Partial(operation), Shard(1)])
        assert torch.equal(wt.normal_(key, partial).full_tensor(), wt.normal(key, size=(3, 10)))
    torch.distributed.destroy_process_group()


def test_every_placement_holds_its_part_of_the_whole(tmp_path):
    import torch.distributed.tensor

    torch.multiprocessing.start_processes(
        check_placements, (tmp_path / "rendezvous",), RANKS, start_method="fork"
    )


def test_the_example_runs():
    example = Path(__file__).parents[3] / "examples" / "python" / "sharded_init.py"
    done = subprocess.run([sys.executable, example], capture_output=True, text=True, check=True)
    assert done.stdout.count("equal to the unsharded model") == 2
