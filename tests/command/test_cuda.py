import json

import pytest
from support import device_named, output, run

CUDA = device_named("cuda")
pytestmark = pytest.mark.skipif(not CUDA["available"], reason=CUDA.get("reason", ""))


@pytest.mark.parametrize(
    "line",
    [
        "sample gamma --shape 2 --scale 1.25 -n 9000001",
        "sample gamma --shape 0.3,2,500 --dtype f32 -n 18e6 --offset 4294967291",
        "sample normal -n 0",
        "sample poisson --lam 10 --dtype i32 -n 3e7 --offset 1",
        "sample binomial --trials 5,500, --p 0.3,0.6 -n 6e6",
        "sample permutation --size 2e7 --dtype i32 -n 1",
        "sample dirichlet --alpha 0.1,2,3 -n 2e6",
        "sample sobol --dims 37 --dtype f32 -n 1e6",
        "bits -n 2e7 --offset 3",
        f"bits -n 1e6 --skip {2**65 - 1001}",
        "bits --engine mwc -n 2e7 --offset 3 --skip 2^100",
        "bits --engine warp -n 2e7 --offset 3 --skip 2^300",
        "bits --engine warp-buffered -n 200001 --lane 9",
        "strings -n 2e6 --length 20-33",
    ],
)
def test_the_gpu_writes_the_cpus_bytes(line):
    line += " --seed 1 --format npy --device"
    same = output(line, "cuda") == output(line, "cpu")
    assert same


def test_auto_takes_the_gpu_for_large_jobs_and_shows_its_launches():
    done = run("sample normal -n 3e8 --seed 1 -o /dev/null --json --verbose")
    assert json.loads(done.stdout)["device"] == "cuda:0"
    assert b"threads (kernel limit" in done.stderr
