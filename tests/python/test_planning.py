"""Planning array programs. The readers of models have files of their own."""

import subprocess
import sys

import pytest
import warpdice as wd

PROGRAM = {
    "arrays": {name: {"bytes": 1024} for name in "xabcd"},
    "inputs": ["x"],
    "outputs": ["d", "x"],
    "statements": [
        {"name": "a", "reads": ["x"], "writes": ["a"], "cost": 2.5},
        {"name": "b", "reads": ["a"], "writes": ["b"]},
        {"name": "c", "reads": ["b"], "writes": ["c"]},
        {"name": "d", "reads": ["a", "c"], "writes": ["d"], "may_overwrite": ["c"]},
    ],
}


def test_a_capacity_is_met_by_recomputing_or_refused():
    assert wd.plan(PROGRAM).arena_bytes == 4096
    plan = wd.plan(PROGRAM, capacity=3072)
    assert (plan.order, plan.added_cost, plan.arena_bytes) == (list("abcad"), 2.5, 3072)
    assert plan.steps[-1]["offsets"]["d"] == plan.steps[-1]["offsets"]["c"]
    with pytest.raises(wd.Error, match="found no plan that fits in 3072 bytes"):
        wd.plan(PROGRAM, capacity=3072, in_place=False)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: wd.plan(PROGRAM, capacity=-1), "capacity must be from 0"),
        (lambda: wd.plan(PROGRAM, dims={"n": 1}), "dims is for models"),
        (lambda: wd.plan([PROGRAM]), "program must be a dict, a path, an ONNX model"),
        (lambda: wd.array_program(PROGRAM), "model must be an onnx.ModelProto"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.parametrize(("name", "library"), [("a.onnx", "onnx"), ("a.pt2", "torch")])
def test_the_libraries_of_models_are_optional(tmp_path, name, library):
    (tmp_path / name).touch()
    code = f"import sys; sys.modules[{library!r}] = None; import warpdice; warpdice.plan({name!r})"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert f"needs {library}: pip install {library}" in done.stderr
