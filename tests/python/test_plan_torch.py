"""Planning `torch.export` programs, and the algorithm for ExecuTorch."""

import copy

import pytest
import warpdice as wd

torch = pytest.importorskip("torch")
nn = torch.nn
pytestmark = pytest.mark.filterwarnings("ignore")


class Block(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.body = nn.Sequential(
            nn.Conv2d(width, 2 * width, 3, padding=1),
            nn.BatchNorm2d(2 * width),
            nn.ReLU(inplace=True),
            nn.Conv2d(2 * width, width, 1),
        )

    def forward(self, x):
        return torch.relu(x + self.body(x))


class Awkward(nn.Module):
    """Views that must not be overwritten, updates in place, and several results."""

    def __init__(self):
        super().__init__()
        self.register_buffer("total", torch.zeros(16))

    def forward(self, x):
        before = x * self.total
        self.total.add_(x.sum(0))
        y = x.exp()
        y = y + y.t()
        y[:4].mul_(2)
        left, right = y.chunk(2, dim=1)
        values, places = (left.sin() * right).max(dim=1)
        x.neg_()
        return before + self.total, values[:, None] + y[1:2].expand(16, 16), places


class Skips(nn.Module):
    def forward(self, x):
        saved = [x := torch.tanh(x @ x) for _ in range(8)]
        for skip in reversed(saved):
            x = (x @ skip).cos()
        return x


def example(name):
    torch.manual_seed(1)
    if name == "convolutions":
        model = nn.Sequential(nn.Conv2d(3, 8, 3), Block(8), nn.MaxPool2d(2), Block(8), nn.Flatten())
        return model.eval(), torch.randn(2, 3, 18, 18)
    if name == "transformer":
        layer = nn.TransformerEncoderLayer(32, 4, 128, activation="gelu", batch_first=True)
        return nn.TransformerEncoder(layer, 2).eval(), torch.randn(2, 16, 32)
    return {"awkward": Awkward, "skips": Skips}[name](), torch.randn(16, 16)


def run_in_arena(program, plan, x):
    """Runs the plan's steps with every tensor at its offset, and returns the outputs."""
    arena = torch.full((plan.arena_bytes,), 0xFF, dtype=torch.uint8)
    state = copy.deepcopy({**program.state_dict, **program.constants})
    weights = {spec.arg.name: spec.target for spec in program.graph_signature.input_specs}
    nodes = {node.name: node for node in program.graph.nodes}

    updated = {}

    def placed(like, offset):
        typed = arena[: plan.arena_bytes // 8 * 8].view(like.dtype)
        return typed.as_strided(like.shape, like.stride(), offset // like.element_size())

    def value(node, offsets):
        if weights.get(node.name):
            return state[weights[node.name]]
        if node.name in plan.offsets:
            return placed(node.meta["val"], offsets[node.name])
        # It is a weight that was updated in place, or a view of a weight.
        return updated[node] if node in updated else call(node, offsets)

    def call(node, offsets):
        args, kwargs = torch.fx.map_arg((node.args, node.kwargs), lambda n: value(n, offsets))
        return node.target(*args, **kwargs)

    (given,) = program.graph_signature.user_inputs
    value(nodes[given], plan.offsets).copy_(x)
    for step in plan.steps:
        node, offsets = nodes[step["statement"]], step["offsets"]
        likes = node.meta["val"]
        is_single = isinstance(likes, torch.Tensor)
        likes = (
            {node.name: likes}
            if is_single
            else {f"{node.name}[{k}]": v for k, v in enumerate(likes)}
        )
        writes = {n: placed(like, offsets[n]) for n, like in likes.items() if n in offsets}
        operands = [value(n, offsets) for n in node.all_input_nodes]
        for written in writes.values():
            # A result may lie only on an operand of its own layout. Anything else there is lost.
            twins = [
                t
                for t in operands
                if (t.data_ptr(), t.shape) == (written.data_ptr(), written.shape)
            ]
            if not twins or any(t.stride() != written.stride() for t in twins):
                written.fill_(-1)
        results = call(node, offsets)
        if not writes:
            updated[node] = results
        for name, result in zip(likes, [results] if is_single else results, strict=True):
            if name in writes:
                writes[name].copy_(result)
    outputs = program.graph_signature.user_outputs
    return [value(nodes[name], plan.offsets).clone() for name in outputs]


def assert_equal_in_arena(program, plan, x):
    with torch.no_grad():
        found = run_in_arena(program, plan, x)
        expected = copy.deepcopy(program.module())(x.clone())
    expected = [expected] if isinstance(expected, torch.Tensor) else list(expected)
    torch.testing.assert_close(found, expected, rtol=0, atol=0)


@pytest.mark.parametrize("is_decomposed", [False, True])
@pytest.mark.parametrize("name", ["convolutions", "transformer", "awkward"])
def test_a_model_gives_equal_outputs_inside_its_arena(name, is_decomposed):
    model, x = example(name)
    program = torch.export.export(model, (x.clone(),))
    program = program.run_decompositions() if is_decomposed else program
    plan = wd.plan(program)
    assert plan.arena_bytes <= plan.greedy_bytes < plan.unplanned_bytes
    assert_equal_in_arena(program, plan, x)


def test_a_model_that_recomputes_gives_equal_outputs():
    model, x = example("skips")
    program = torch.export.export(model, (x,))
    plan = wd.plan(program, capacity=6 * x.nbytes)
    assert plan.arena_bytes <= 6 * x.nbytes < wd.plan(program).arena_bytes
    assert_equal_in_arena(program, plan, x)


def test_views_updates_and_elementwise_operations_are_recognised():
    model, x = example("awkward")
    program = wd.array_program(torch.export.export(model, (x,)))
    found = {each["name"]: each for each in program["statements"]}
    assert program["arrays"]["t"] == {"view_of": "exp", "offset": 0, "bytes": 1024}
    assert program["arrays"]["getitem_1"] == {"view_of": "add", "offset": 32, "bytes": 992}
    assert not {"t", "chunk", "expand"} & found.keys()
    assert found["exp"]["may_overwrite"] == ["x"]
    assert found["add"]["may_overwrite"] == ["exp"]
    assert found["add_"]["writes"] == ["b_total"]
    assert "b_total" in found["mul"]["reads"]
    assert "x" in program["outputs"]


def test_training_and_random_operations_never_run_again():
    model = nn.Sequential(nn.BatchNorm1d(4), nn.Dropout(0.5))
    program = wd.array_program(torch.export.export(model, (torch.randn(8, 4),)))
    found = {each["name"]: each for each in program["statements"]}
    assert "b_0_running_mean" in found["batch_norm"]["writes"]
    assert "may_overwrite" not in found["batch_norm"]
    assert found["dropout"]["pure"] is False


def test_a_saved_program_with_a_dynamic_batch(tmp_path):
    model, x = example("transformer")
    batch = {0: torch.export.Dim("batch", max=64)}
    torch.export.save(torch.export.export(model, (x,), dynamic_shapes=[batch]), tmp_path / "a.pt2")
    with pytest.raises(ValueError, match=r"dims={'src': \[1, 16, 32\]}"):
        wd.plan(tmp_path / "a.pt2")
    with pytest.raises(ValueError, match="exported for"):
        wd.plan(tmp_path / "a.pt2", dims={"src": (65, 16, 32)})
    fixed = wd.plan(torch.export.export(model, (torch.randn(5, 16, 32),)))
    assert wd.plan(tmp_path / "a.pt2", dims={"src": (5, 16, 32)}).arena_bytes == fixed.arena_bytes


def test_what_cannot_be_planned_is_refused(tmp_path):
    class Sparse(nn.Module):
        def forward(self, x):
            return x.nonzero()

    with pytest.raises(ValueError, match=r"node 'nonzero'.*depends on the data"):
        wd.plan(torch.export.export(Sparse(), (torch.ones(4),)))
    with pytest.raises(ValueError, match=r"torch\.export\.export"):
        wd.plan(Sparse())
    (tmp_path / "a.pt2").write_bytes(b"PK")
    with pytest.raises(ValueError, match="is cut short"):
        wd.plan(tmp_path / "a.pt2")


class Branches(nn.Module):
    def forward(self, x):
        y = x.exp()
        return y + torch.cond(x.sum() > 0, lambda t: (t @ t).sin(), lambda t: t.cos(), (y,))


@pytest.mark.parametrize("name", ["convolutions", "transformer", "branches"])
def test_executorch_runs_the_plan_in_no_more_memory_than_its_own(name):
    exir = pytest.importorskip("executorch.exir")
    from executorch.runtime import Runtime
    from warpdice.executorch import memory_planning_pass

    model, x = (Branches(), torch.rand(8, 8)) if name == "branches" else example(name)
    sizes, outputs = [], []
    for options in ({}, {"memory_planning_pass": memory_planning_pass()}):
        edge = exir.to_edge(torch.export.export(model, (x,)))
        lowered = edge.to_executorch(exir.ExecutorchBackendConfig(**options))
        sizes.append(sum(lowered.executorch_program.execution_plan[0].non_const_buffer_sizes))
        loaded = Runtime.get().load_program(lowered.buffer)
        outputs.append(loaded.load_method("forward").execute([x])[0].clone())
    assert sizes[1] <= sizes[0]
    assert torch.equal(*outputs)
    torch.testing.assert_close(outputs[1], model(x), rtol=1e-4, atol=1e-4)
