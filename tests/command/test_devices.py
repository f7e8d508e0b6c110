import json
import os
import subprocess

import pytest
from support import BIN, output, refusal

NO_CARDS = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}


def test_an_absent_back_end_says_why():
    cpu, cuda, *_ = json.loads(output("devices --json", env=NO_CARDS))["devices"]
    assert (cpu["available"], cuda["available"]) == (True, False)
    assert f"not available: {cuda['reason']}" in output("devices", env=NO_CARDS).decode()
    assert cuda["reason"] in refusal("sample normal -n 1 --device cuda", status=1, env=NO_CARDS)


def test_the_environment_caps_the_instruction_set():
    assert b"baseline" in output("devices", env={**os.environ, "WARPDICE_ISA": "baseline"})
    assert "WARPDICE_ISA must be" in refusal("devices", env={**os.environ, "WARPDICE_ISA": "sse"})


@pytest.mark.skipif(not (BIN / "warpdice-bench").exists(), reason="built without the benchmark")
def test_the_benchmark_runs_every_section():
    report = subprocess.check_output([BIN / "warpdice-bench", "--quick", "--json"], timeout=280)
    for section in json.loads(report)["sections"]:
        has_figures = section["results"] or section["latencies"]
        assert has_figures or section["conditions"].startswith("skipped: ")
        assert all(result["values_per_second"] > 0 for result in section["results"])
