import json
import re

from support import ROOT, output, refusal


def test_the_list_gives_each_engines_facts():
    row = next(
        line for line in output("engines").decode().splitlines() if line.startswith("warp-buffered")
    )
    assert re.split(r"\s{2,}", row)[:5] == [
        "warp-buffered",
        "2^2048 - 1",
        "256 bytes",
        "fast",
        "flawed",
    ]


def test_the_search_prints_code_that_the_tests_compile():
    code = re.sub(r"//.*|\s", "", output("engines --search --lanes 8 --seed 1").decode())
    assert code.startswith("inlineconstexpr")
    assert code in re.sub(r"\s", "", (ROOT / "tests/engines/found_engines.hpp").read_text())


def test_the_search_prints_json():
    found = json.loads(output("engines --search --lanes 8 --json"))
    assert sorted(found["a"]) == sorted(found["b"]) == list(range(8))
    assert found["period"] == "2^256 - 1"


def test_refusals():
    assert "8, 16, 32 or 64" in refusal("engines --search --lanes 12")
    assert "belong to --search" in refusal("engines --lanes 8")
