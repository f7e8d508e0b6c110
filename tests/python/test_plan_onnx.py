"""Planning ONNX models."""

import json
from pathlib import Path

import numpy as np
import pytest
import warpdice as wd
from support import output, refusal

onnx = pytest.importorskip("onnx")
from onnx import TensorProto, helper, numpy_helper  # noqa: E402
from onnx.reference import ReferenceEvaluator  # noqa: E402

MIB = 2**20
node = helper.make_node


def model_of(nodes, inputs, outputs, weights=None, **options):
    graph = helper.make_graph(
        nodes,
        "test",
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in inputs],
        [helper.make_empty_tensor_value_info(name) for name in outputs],
        [
            numpy_helper.from_array(np.asarray(value), name)
            for name, value in (weights or {}).items()
        ],
        **options,
    )
    opsets = [helper.make_opsetid("", 18), helper.make_opsetid("custom", 1)]
    return helper.make_model(graph, opset_imports=opsets)


def u_net(depth=4):
    """Skip connections, a split, a transposed operand, and shapes that are computed."""
    rng = np.random.default_rng(1)
    weights = {"zero": [0], "one": [1], "two": [2], "rest": [-1]}
    nodes = []
    for k in range(depth):
        weights[f"w{k}"] = rng.normal(size=(4, 4, 3, 3)).astype("f4") / 6
        nodes += [
            node("Conv", [f"x{k}", f"w{k}"], [f"c{k}"], pads=[1] * 4),
            node("Tanh", [f"c{k}"], [f"x{k + 1}"]),
        ]
    nodes.append(node("Transpose", [f"x{depth}"], [f"y{depth}"], perm=[0, 1, 3, 2]))
    for k in reversed(range(depth)):
        nodes += [
            node("Mul", [f"y{k + 1}", f"c{k}"], [f"m{k}"]),
            node("Add", [f"m{k}", f"x{k + 1}"], [f"y{k}"]),
        ]
    nodes += [
        node("Shape", ["y0"], ["shape"]),
        node("Gather", ["shape", "zero"], ["n"]),
        node("Mul", ["n", "two"], ["twice"]),
        node("Div", ["twice", "one"], ["rows"]),
        node("Concat", ["rows", "rest"], ["flat shape"], axis=0),
        node("Reshape", ["y0", "flat shape"], ["flat"]),
        node("Split", ["flat"], ["left", "right"], axis=1, num_outputs=2),
        node("Relu", ["left"], ["gate"]),
        node("Mul", ["gate", "right"], ["gated"]),
        node("Softmax", ["gated"], ["out"]),
    ]
    for number, each in enumerate(nodes):
        each.name = f"{each.op_type} {number}"
    return model_of(nodes, [("x0", ["batch", 4, 8, 8])], ["out"], weights)


def run_in_arena(model, plan, feeds):
    """Runs the plan's steps with every tensor at its offset, and returns the outputs."""
    # Shapes and constants come from a plain run. Tensors of the arena never do.
    plain = ReferenceEvaluator(model).run(None, feeds, intermediate=True)
    arena = np.full(plan.arena_bytes, 0xFF, np.uint8)
    nodes = {each.name: each for each in model.graph.node}
    in_place = {"Tanh": np.tanh, "Add": np.add, "Mul": np.multiply}
    in_place["Relu"] = lambda x, out: np.maximum(x, 0, out=out)

    def tensor(name, offsets):
        like = plain[name]
        return np.ndarray(like.shape, like.dtype, arena, offsets[name])

    for name, values in feeds.items():
        tensor(name, plan.offsets)[...] = values
    for step in plan.steps:
        each, offsets = nodes[step["statement"]], step["offsets"]
        reads = [tensor(n, offsets) if n in plan.offsets else plain[n] for n in each.input]
        writes = [tensor(name, offsets) for name in each.output]
        if each.op_type in in_place:
            in_place[each.op_type](*reads, out=writes[0])
            continue
        for written in writes:
            written[...] = np.nan
        results = ReferenceEvaluator(each).run(None, dict(zip(each.input, reads, strict=True)))
        for written, result in zip(writes, results, strict=True):
            written[...] = result
    return [tensor(value.name, plan.offsets).copy() for value in model.graph.output]


@pytest.mark.parametrize("batch", [1, 3])
def test_a_model_gives_equal_outputs_inside_its_arena(batch):
    model = u_net()
    feeds = {"x0": np.random.default_rng(2).normal(size=(batch, 4, 8, 8)).astype("f4")}
    (expected,) = ReferenceEvaluator(model).run(None, feeds)
    plan = wd.plan(model, dims={"batch": batch})
    tight = wd.plan(model, dims={"x0": feeds["x0"].shape}, capacity=5 * feeds["x0"].nbytes)
    assert tight.arena_bytes <= 5 * feeds["x0"].nbytes < plan.arena_bytes < plan.greedy_bytes
    assert tight.added_cost == len(tight.order) - len(plan.order) > 0
    assert plan.offsets["flat"] == plan.offsets["y0"]
    for each in (plan, tight):
        np.testing.assert_array_equal(run_in_arena(model, each, feeds)[0], expected)


def test_that_proof_fails_for_a_wrong_offset():
    model = u_net()
    feeds = {"x0": np.ones((1, 4, 8, 8), "f4")}
    plan = wd.plan(model, dims={"batch": 1})
    for step in plan.steps:
        if "c1" in step["offsets"]:
            step["offsets"]["c1"] = plan.offsets["c0"]
    (expected,) = ReferenceEvaluator(model).run(None, feeds)
    assert not np.array_equal(run_in_arena(model, plan, feeds)[0], expected)


@pytest.mark.parametrize(
    ("name", "greedy", "greedy_in_place"),
    [
        ("resnet50", 9.19, 6.89),
        ("densenet121", 8.42, 7.66),
        ("inception_v2", 6.13, 3.83),
        ("shufflenet", 2.97, 2.97),
    ],
)
def test_public_models_beat_greedy_packing_in_place(name, greedy, greedy_in_place):
    path = Path(onnx.__file__).parent / f"backend/test/data/light/light_{name}.onnx"
    if not path.exists():
        pytest.skip("this onnx package has no test models")
    plan = wd.plan(path)
    assert plan.greedy_bytes / MIB == pytest.approx(greedy, abs=0.006)
    assert plan.arena_bytes / MIB <= greedy_in_place + 0.005
    assert plan.arena_bytes <= wd.plan(path, in_place=False).arena_bytes


def statements_of(model, **options):
    return {each["name"]: each for each in wd.array_program(model, **options)["statements"]}


def test_only_operands_of_the_results_shape_and_type_may_be_overwritten():
    nodes = [
        node("Add", ["x", "row"], ["a"], "add"),
        node("Sum", ["a", "x", "a"], ["b"], "sum"),
        node("Cast", ["b"], ["c"], "cast", to=TensorProto.FLOAT16),
        node("Softmax", ["c"], ["d"], "softmax"),
        node("Relu", ["d"], ["e"], "custom", domain="custom"),
    ]
    declared = [helper.make_tensor_value_info("e", TensorProto.FLOAT16, [4, "n"])]
    model = model_of(nodes, [("x", [4, "n"]), ("row", ["n"])], ["e"], value_info=declared)
    found = statements_of(model, dims={"n": 5})
    hints = {name: each.get("may_overwrite") for name, each in found.items()}
    assert hints == {"add": ["x"], "sum": ["x"], "cast": None, "softmax": None, "custom": None}
    assert found["custom"]["pure"] is False


def test_random_nodes_keep_their_order_and_never_run_again():
    nodes = [
        node("RandomNormal", [], ["noise"], "noise", shape=[8]),
        node("Dropout", ["noise", "half", "yes"], ["dropped"], "training"),
        node("Dropout", ["dropped"], ["same", "mask"], "inference"),
    ]
    model = model_of(nodes, [], ["same"], {"half": np.float32(0.5), "yes": True})
    program = wd.array_program(model)
    assert [(each["name"], each["pure"]) for each in program["statements"]] == [
        ("noise", False),
        ("training", False),
    ]
    assert program["arrays"]["same"] == {"view_of": "dropped"}


def test_a_subgraph_reads_the_outer_tensors_that_it_uses():
    def branch(operation):
        result = helper.make_tensor_value_info("r", TensorProto.FLOAT, [8])
        return helper.make_graph([node(operation, ["a"], ["r"])], operation, [], [result])

    nodes = [
        node("Exp", ["x"], ["a"]),
        node("If", ["yes"], ["y"], "if", then_branch=branch("Neg"), else_branch=branch("Abs")),
    ]
    found = statements_of(model_of(nodes, [("x", [8])], ["y"], {"yes": True}))
    assert list(found) == ["Exp#0", "if"]
    assert found["if"]["reads"] == ["a"]


def test_the_command_says_what_to_use_and_reads_the_result(tmp_path):
    path = tmp_path / "Model.ONNX"
    onnx.save(u_net(), path, "protobuf", save_as_external_data=True, size_threshold=100)
    assert "warpdice.array_program(path)" in refusal("plan", path)
    (tmp_path / "a.json").write_text(json.dumps(wd.array_program(path, dims={"batch": 2})))
    planned = json.loads(output("plan --json", tmp_path / "a.json"))
    assert planned["steps"] == wd.plan(u_net(), dims={"batch": 2}).steps


@pytest.mark.parametrize(
    ("dims", "words"),
    [
        (None, r"input 'x0' has the shape \['batch', 4, 8, 8\].*dims={'batch': 1}"),
        ({"bacth": 1}, r"symbolic dimensions \['batch'\]"),
        ({"batch": -1}, "must be from 0"),
        ({"batch": 1.5}, "must be an integer"),
        ({"x0": [1, 5, 8, 8]}, "but it has"),
        ({"x0": [1, 4, 8, 8], "batch": 2}, "the values 1 and 2"),
        ([1], "dims must be a dict"),
    ],
)
def test_bad_dims_are_named(dims, words):
    with pytest.raises(ValueError, match=words):
        wd.plan(u_net(), dims=dims)


@pytest.mark.parametrize(
    ("nodes", "words"),
    [
        ([node("NonZero", ["x"], ["y"])], "the size of 'y', from the NonZero node"),
        ([node("Relu", ["z"], ["y"])], "reads 'z', which no earlier node makes"),
        ([node("Relu", ["x"], ["z"])], "no node makes the output 'y'"),
        ([node("MatMul", ["x", "x"], ["y"])], "does not suit its inputs"),
        ([node("Reshape", ["x", "shape"], ["y"])], "Reshape#0"),
        ([node("Cast", ["x"], ["y"], to=TensorProto.STRING)], "holds strings"),
    ],
)
def test_a_model_that_cannot_be_planned_is_refused(nodes, words):
    with pytest.raises(ValueError, match=words):
        wd.plan(model_of(nodes, [("x", [2, 3])], ["y"], {"shape": [7]}))


@pytest.mark.parametrize("kept", [0, 300])
def test_a_damaged_file_is_refused(tmp_path, kept):
    (tmp_path / "a.onnx").write_bytes(u_net().SerializeToString()[:kept])
    with pytest.raises(ValueError, match="is no ONNX model, or is cut short"):
        wd.plan(tmp_path / "a.onnx")
