"""`warpdice plan` on the graphs of neural networks."""

import json
import random

import pytest
from support import ROOT, output, run

GRAPHS = ROOT.parent / "shared" / "data" / "graphs"
MIB = 2**20
ELEMENTWISE = {
    *("add", "add_any", "div", "exp", "gt", "integer_pow", "max", "mul", "neg"),
    *("one_minus_square", "rsqrt", "select_n", "sub", "tanh"),
}


def residual_training(layers=12):
    """Forward, backward, and then all weight updates, as a framework traces them."""
    arrays = {"x": {"bytes": 4 * MIB}}
    statements = []

    def add(primitive, reads, mib=None):
        result = f"t{len(statements)}"
        arrays.update({result: {"bytes": mib * MIB}} if mib else {})
        writes = [result] if mib else []
        statements.append(
            {"name": f"{primitive}_{len(statements)}", "reads": reads, "writes": writes}
        )
        return result

    saved, x, gradients = [], "x", []
    for _ in range(layers):
        hidden = add("tanh", [add("dot", [x], 16)], 16)
        saved.append((x, hidden))
        x = add("add", [x, add("dot", [hidden], 4)], 4)
    back = add("mul", [x], 4)
    for x, hidden in reversed(saved):
        inner = add("mul", [add("dot", [back], 16), hidden], 16)
        gradients += [add("dot", [back, hidden], 3), add("dot", [inner, x], 3)]
        back = add("add", [back, add("dot", [inner], 4)], 4)
    for gradient in gradients:
        add("sub", [add("mul", [gradient], 3)])
    return {"arrays": arrays, "inputs": ["x"], "outputs": [back], "statements": statements}


def graph(name):
    if name == "residual_training":
        return residual_training()
    if not GRAPHS.is_dir():
        pytest.skip("the traced graphs are not here")
    return json.loads((GRAPHS / f"{name}.json").read_text())


def with_hints(program):
    statements = [
        {**each, "may_overwrite": each["reads"]}
        if each["name"].rpartition("_")[0] in ELEMENTWISE
        else each
        for each in program["statements"]
    ]
    return {**program, "statements": statements}


def with_costs(program):
    statements = [{**each, "cost": 1} if each["writes"] else each for each in program["statements"]]
    return {**program, "statements": statements}


def shuffled(program, seed):
    rng = random.Random(seed)
    ranks = dict.fromkeys(program["inputs"], 0)
    ranked = []
    for each in program["statements"]:
        rank = max((ranks[name] for name in each["reads"]), default=0) + rng.expovariate(1) ** 3
        ranks.update(dict.fromkeys(each["writes"], rank))
        ranked.append((rank, len(ranked), each))
    return {**program, "statements": [each for *_, each in sorted(ranked)]}


@pytest.fixture
def saved(tmp_path):
    def save(program):
        (tmp_path / "graph.json").write_text(json.dumps(program))
        return tmp_path / "graph.json"

    return save


@pytest.fixture
def planned(saved):
    def plan_and_check(program, flags=""):
        plan = json.loads(output(f"plan --json {flags}", saved(program)))
        replay(program, plan)
        return plan

    return plan_and_check


def replay(program, plan):
    """Follows the steps, and checks that each read finds its array where it is said to be."""
    statements = {each["name"]: each for each in program["statements"]}
    held = set()

    def span(name, offsets):
        return name, offsets[name], offsets[name] + program["arrays"][name]["bytes"]

    def write(name, offsets):
        _, start, end = span(name, offsets)
        assert end <= plan["arena_bytes"]
        held.difference_update([other for other in held if other[1] < end and start < other[2]])
        held.add((name, start, end))

    for name in program["inputs"]:
        write(name, plan["offsets"])
    for step in plan["steps"]:
        each, offsets = statements[step["statement"]], step["offsets"]
        assert offsets.keys() == {*each["reads"], *each["writes"]}
        assert {span(name, offsets) for name in each["reads"]} <= held
        for result in each["writes"]:
            write(result, offsets)
            for name in each["reads"]:
                is_given_up = (
                    name in each.get("may_overwrite", ()) and offsets[name] == offsets[result]
                )
                assert is_given_up or span(name, offsets) in held
    assert {span(name, plan["offsets"]) for name in program["outputs"]} <= held
    assert [step["statement"] for step in plan["steps"]] == plan["order"]
    assert set(plan["order"]) == statements.keys()


def greedy_in_place(program):
    """The written order, each result in the place of a dying operand, and the largest first."""
    statements = program["statements"]
    size = {name: array["bytes"] for name, array in program["arrays"].items()}
    last = {name: time for time, each in enumerate(statements) for name in each["reads"]}
    last.update(dict.fromkeys(program["outputs"], len(statements)))
    home = {name: name for name in program["inputs"]}
    lives = {name: [-1, last[name]] for name in program["inputs"]}
    for time, each in enumerate(statements):
        for result in each["writes"]:
            hints = each.get("may_overwrite", ())
            dying = (
                home[name] for name in hints if (last[name], size[name]) == (time, size[result])
            )
            home[result] = next(dying, result)
            lives.setdefault(home[result], [time, time])[1] = last.get(result, time)
    placed = []
    for name, (first, end) in sorted(lives.items(), key=lambda item: -size[item[0]]):
        offset = 0
        for bottom, top in sorted(box[:2] for box in placed if box[2] <= end and first <= box[3]):
            offset = offset if offset + size[name] <= bottom else max(offset, top)
        placed.append((offset, offset + size[name], first, end))
    return max(box[1] for box in placed)


NAMES = ["residual_training", "gpt12_inference", "gpt12_training", "resnet18_training"]


@pytest.mark.parametrize("name", NAMES)
def test_hints_beat_greedy_packing_in_place_and_never_hurt(name, planned):
    program = with_hints(graph(name))
    arena = planned(program)["arena_bytes"]
    assert arena <= greedy_in_place(program)
    assert arena <= planned(program, "--no-in-place")["arena_bytes"]


@pytest.mark.parametrize("name", NAMES)
def test_the_written_order_does_not_matter(name, planned):
    programs = [graph(name), shuffled(graph(name), 1), shuffled(graph(name), 2)]
    programs += [graph(f"{name}_shuffled")] if name == "resnet18_training" else []
    plans = [planned(program) for program in programs]
    bound = max(plan["lower_bound_bytes"] for plan in plans)
    assert all(bound <= plan["arena_bytes"] <= 1.02 * bound for plan in plans)
    kept = planned(programs[1], "--keep-order")
    assert kept["lower_bound_bytes"] <= min(plan["peak_bytes"] for plan in plans)


@pytest.mark.parametrize(("name", "mib"), [("residual_training", 120), ("gpt12_training", 600)])
def test_training_fits_a_budget_with_few_more_statements(name, mib, planned):
    program = with_costs(graph(name))
    plan = planned(program, f"--capacity {mib * MIB}")
    assert plan["arena_bytes"] <= mib * MIB < planned(program)["arena_bytes"] / 2
    assert len(plan["steps"]) - len(program["statements"]) == plan["added_cost"]
    assert len(plan["steps"]) <= 1.4 * len(program["statements"])


def test_recomputation_starts_from_an_order_that_suits_it(planned):
    # The written order has the lowest peak, but holds 6 MiB of gradients for each layer to the end.
    plan = planned(with_costs(residual_training(60)), f"--capacity {5 * 60 * MIB}")
    assert plan["added_cost"] <= 2 * 60


@pytest.mark.parametrize(
    ("change", "mib", "outcome", "words"),
    [
        (lambda program: program, 120, "impossible", "since no statement has a cost"),
        (with_costs, 40, "impossible", f"it is proved that it needs at least {48 * MIB}"),
        (with_costs, 48, "not_found", "found no plan that fits"),
    ],
)
def test_a_budget_that_cannot_be_met_is_refused(change, mib, outcome, words, saved):
    done = run(f"plan --json --capacity {mib * MIB}", saved(change(residual_training())), status=1)
    assert json.loads(done.stdout)["outcome"] == outcome
    assert words in done.stderr.decode()
