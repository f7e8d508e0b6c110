"""`warpdice plan`."""

import json
import xml.etree.ElementTree as ET

import pytest
from support import ROOT, output, refusal

EXAMPLE = ROOT / "examples" / "smoothing.json"
SMALL = {
    "arrays": {
        "a": {"bytes": 4096},
        "xt": {"view_of": "xs"},
        "xs": {"bytes": 4000},
        "acc": {"bytes": 1024, "block": "m1"},
        "buf": {"bytes": 1024, "block": "m1"},
    },
    "inputs": ["a", "acc"],
    "outputs": ["buf"],
    "statements": [
        {"name": "make", "reads": ["a", "acc"], "writes": ["xs"]},
        {"name": "copy", "reads": ["xt"], "writes": ["buf"]},
    ],
}


def saved(tmp_path, program, encoding="utf-8"):
    path = tmp_path / "program.json"
    path.write_bytes(
        (program if isinstance(program, str) else json.dumps(program, indent=1)).encode(encoding)
    )
    return path


def planned(path, flags=""):
    return json.loads(output(f"plan --json {flags}", path))


def test_views_and_blocks_share_offsets(tmp_path):
    plan = planned(saved(tmp_path, SMALL))
    offsets = plan["offsets"]
    assert plan["order"] == ["make", "copy"]
    assert offsets["xt"] == offsets["xs"]
    assert offsets["acc"] == offsets["buf"]
    assert len({offsets[name] for name in ("a", "xs", "acc")}) == 3
    assert all(offset % 256 == 0 for offset in offsets.values())
    assert plan["arena_bytes"] == plan["lower_bound_bytes"] == plan["unplanned_bytes"] == 9216
    assert planned(saved(tmp_path, {**SMALL, "alignment": 1.0}))["arena_bytes"] == 9120


def test_each_pass_helps_the_example():
    plan = planned(EXAMPLE)
    plain = planned(EXAMPLE, "--keep-order --keep-copies")
    assert plain["order"][:5] == [
        "differentiate",
        "start",
        "smoothing",
        "blur rows",
        "blur columns",
    ]
    assert plain["removed_copies"] == []
    assert sorted(plan["order"] + plan["removed_copies"]) == sorted(plain["order"])
    assert plan["removed_copies"]
    assert plan["arena_bytes"] < plain["arena_bytes"] <= plan["greedy_bytes"]
    assert plan["offsets"]["right"] == plan["offsets"]["sheet"] + 16384
    assert f"{plan['arena_bytes']}  in the arena" in output("plan", EXAMPLE).decode()


def test_statements_that_are_not_pure_keep_their_order(tmp_path):
    statements = [
        {"name": "a", "writes": ["x"]},
        {"name": "b", "writes": ["y"]},
        {"name": "B", "reads": ["y"]},
        {"name": "A", "reads": ["x"]},
    ]
    program = {"arrays": {"x": {"bytes": 256}, "y": {"bytes": 256}}, "statements": statements}
    assert planned(saved(tmp_path, program))["arena_bytes"] == 256
    program["statements"] = [{**statement, "pure": False} for statement in statements]
    assert planned(saved(tmp_path, program))["order"] == ["a", "b", "B", "A"]


def test_the_report_and_the_plot_show_the_peak_and_the_greedy_baseline(tmp_path):
    plan = planned(EXAMPLE)
    text = output("plan --plot", tmp_path / "arena.svg", EXAMPLE).decode()
    picture = "".join(ET.parse(tmp_path / "arena.svg").getroot().itertext())
    sizes = json.loads(EXAMPLE.read_text())["arrays"]
    assert sum(sizes[name]["bytes"] for name in plan["live_at_peak"]) == plan["peak_bytes"]
    assert f"live at the peak, in step {plan['peak_step']}" in text
    assert f"{plan['greedy_bytes']}  bytes for the written order, packed greedily" in text
    assert f"against {plan['greedy_bytes']} for" in picture
    assert f"peak: {plan['peak_bytes']} bytes" in picture
    assert str(plan["unplanned_bytes"]) not in text + picture


@pytest.mark.parametrize("name", ["model.onnx", "model.pt2"])
def test_a_model_is_sent_to_python(tmp_path, name):
    (tmp_path / name).write_bytes(b"\x08\x03\x12\xff\x00")
    assert "In Python, warpdice.plan(path)" in refusal("plan", tmp_path / name)


def test_a_file_gets_the_plan_and_the_terminal_a_summary(tmp_path):
    summary = json.loads(output("plan --json -o", tmp_path / "plan.json", EXAMPLE))
    assert json.loads((tmp_path / "plan.json").read_text()) == planned(EXAMPLE)
    assert (summary["device"], summary["ranks"]) == ("cpu", 1)
    path = saved(tmp_path, SMALL)
    assert "would replace the input" in refusal("plan -o", path, path)
    assert json.loads(path.read_text()) == SMALL


def test_names_stay_text(tmp_path):
    name = '<script>&"é\x1b'
    program = {"arrays": {name: {"bytes": 9}}, "statements": [{"name": name, "writes": [name]}]}
    path = saved(tmp_path, program)
    assert b"\x1b" not in output("plan --plot", tmp_path / "arena.svg", path)
    picture = ET.parse(tmp_path / "arena.svg").getroot()
    assert not [node for node in picture.iter() if "script" in node.tag]
    assert '<script>&"é' in "".join(picture.itertext())
    assert list(planned(path)["offsets"]) == [name]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows_read_alike(tmp_path, encoding):
    expected = planned(saved(tmp_path, SMALL))
    text = "// notes\r\n" + json.dumps(SMALL, indent=1).replace("\n", "\r\n")
    assert planned(saved(tmp_path, text, encoding)) == expected


def nest(depth):
    statements = []
    for level in range(depth):
        statements = [{"name": f"l{level}", "body": statements}]
    return statements


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"inputs": ["a", "nobody"]}, "inputs[1] is 'nobody', which is not among the arrays"),
        ({"inputs": ["a"]}, "statement 'make' reads 'acc', but nothing wrote it"),
        ({"outputs": ["acc"]}, "statement 'copy' destroyed it"),
        ({"statements": SMALL["statements"] * 2}, "'make' is given to more than one statement"),
        ({"statements": [{"name": "f", "read": ["a"]}]}, "statements[0]"),
        (
            {"statements": [{"name": "f", "copy": True, "reads": ["a"]}]},
            "must read one array and write one",
        ),
        (
            {"statements": [{"name": "l", "body": [], "swaps": ["a", "xs"]}]},
            "must be a pair of names",
        ),
        ({"statements": [{"name": "f", "may_overwrite": ["a"]}]}, "but does not read it"),
        ({"statements": [{"name": "f", "cost": -1}]}, "its cost must be finite and at least 0"),
        ({"statements": [{"name": "f", "cost": "high"}]}, "statements[0].cost"),
        ({"statements": [{"name": "f", "cost": 1, "pure": False}]}, "must be pure"),
        ({"statements": nest(40)}, "nested more than 32 deep"),
        ({"arrays": {"a": {"view_of": "b"}, "b": {"view_of": "a"}}}, "cycle of views"),
        ({"arrays": {"a": {"bytes": -1}}}, "arrays.a.bytes"),
        ({"arrays": {"a": {"bytes": 1.5}}}, "arrays.a.bytes"),
        ({"arrays": {"a": {"bytes": 2**64}}}, "arrays.a.bytes"),
        ({"arrays": {"a": {"bytes": 2**59}, "b": {"bytes": 2**63}}}, "array 'b'"),
        ({"arrays": {"a": {"bytes": 8}, "b": {"view_of": "a", "offset": 9}}}, "slice 'b'"),
        ({"version": 2}, "this release reads version 1"),
    ],
)
def test_a_mistake_is_named(tmp_path, change, words):
    assert words in refusal("plan", saved(tmp_path, {**SMALL, **change}))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            '{"arrays": {"a": {"bytes": 1}, "a": {"bytes": 2}}, "statements": []}',
            "arrays.a is there twice",
        ),
        ('{"arrays": {"a": {"bytes": 1}},\n "statem', "line 2"),
        ("[" * 1_000_000, "nest"),
        ("", "empty"),
    ],
    ids=["repeated", "cut short", "deep", "empty"],
)
def test_bad_text_is_named(tmp_path, text, words):
    assert words in refusal("plan", saved(tmp_path, text))


def test_the_arrays_may_have_a_comment(tmp_path):
    program = {"arrays": {"comment": "one", "a": {"bytes": 8}}, "inputs": ["a"], "statements": []}
    (tmp_path / "a.json").write_text(json.dumps(program))
    assert json.loads(output("plan --json", tmp_path / "a.json"))["offsets"] == {"a": 0}
