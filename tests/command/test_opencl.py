import json
import os

import pytest
from support import BIN, device_named, output, refusal, run

OPENCL = device_named("opencl")
pytestmark = pytest.mark.skipif(not OPENCL["available"], reason=OPENCL.get("reason", ""))

WORDS = "bits -n 1000 --seed 1 --device opencl --verbose"


def poor(flaws):
    layer = {"OPENCL_LAYERS": str(BIN / "poor-device.so"), "POOR_DEVICE": flaws}
    env = {**os.environ, **layer, "WARPDICE_CACHE": ""}
    probe = {**env, "POOR_DEVICE": "f64"}
    if b"no f64" not in output("devices", env=probe):
        pytest.skip("this OpenCL loader takes no layers")
    return env


def is_as_on_the_cpu(line, **options):
    line += " --seed 1 --format npy --device"
    return output(line, "opencl", **options) == output(line, "cpu")


@pytest.mark.parametrize(
    "line",
    [
        "sample gamma --shape 2 --scale 1.25 -n 7000001",
        "sample gamma --shape 0.3,2,500 --dtype f32 -n 3e4 --offset 4294967291",
        "sample normal -n 0",
        "sample permutation --size 1e5 --dtype i32 -n 2",
        "sample sobol --dims 37 --dtype f32 -n 2e5",
        f"bits -n 1e6 --skip {2**65 - 1001}",
        "bits --engine mwc -n 2e6 --offset 3 --skip 2^100",
        "bits --engine warp-buffered -n 2001 --lane 9 --skip 2^300",
        "strings -n 2e6 --length 32",
    ],
)
def test_the_device_writes_the_cpus_bytes(line):
    assert is_as_on_the_cpu(line)


def test_programs_are_cached_and_a_damaged_one_is_built_again(tmp_path):
    env = {**os.environ, "WARPDICE_CACHE": str(tmp_path / "new" / "cache")}
    first = run(WORDS, env=env)
    assert b": build " in first.stderr
    (file,) = (tmp_path / "new" / "cache").iterdir()
    whole = file.read_bytes()
    flipped = whole[:-99] + bytes([whole[-99] ^ 1]) + whole[-98:]
    for damaged in (b"", whole[: len(whole) // 2], flipped):
        file.write_bytes(damaged)
        for step in (b": build ", b": load cached "):
            done = run(WORDS, env=env)
            assert (step in done.stderr, done.stdout) == (True, first.stdout)


def test_a_cache_that_cannot_be_used_or_trusted_is_passed_over(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "open").mkdir()
    (tmp_path / "open").chmod(0o777)
    for folder in (tmp_path / "file" / "cache", tmp_path / "open"):
        assert len(output(WORDS, env={**os.environ, "WARPDICE_CACHE": str(folder)})) == 4000
    assert not any((tmp_path / "open").iterdir())


def test_a_poor_device_does_what_it_can_exactly():
    env = poor("f64 division groups")
    for line in ("uniform", "exponential --rate 3", "laplace", "weibull --a 3", "sobol --dims 3"):
        assert is_as_on_the_cpu(f"sample {line} --dtype f32 -n 5000", env=env), line
    for line in ("sample bernoulli --p 0.3", "strings --length 20", "bits --engine warp"):
        assert is_as_on_the_cpu(f"{line} -n 5000", env=env), line
    assert is_as_on_the_cpu("sample beta --a 2 --b 0.5,3 --dtype f32 -n 5000", env=poor("f64"))


@pytest.mark.parametrize(
    ("line", "lack"),
    [
        ("uniform", "f64 arithmetic"),
        ("poisson --lam 3", "f64 arithmetic"),
        ("normal --dtype f32", "correctly rounded division"),
        ("exponential --rate 1,2, --dtype f32", "correctly rounded division"),
        ("weibull --a 1,2, --dtype f32", "correctly rounded division"),
    ],
)
def test_a_poor_device_says_what_a_job_needs(line, lack):
    env = poor("f64 division")
    assert lack in refusal(f"sample {line} -n 2 --seed 1 --device opencl", status=1, env=env)


def test_groups_fit_the_built_kernel():
    assert b"groups of 32 work-items (kernel limit 48)" in run(WORDS, env=poor("groups")).stderr


def test_a_long_system_fits_a_device_of_small_groups():
    table = "lower,diag,upper,rhs\n" + "1,4,1,3\n" * 1024
    done = run(
        "tridiag - --periodic --method scan --device opencl --verbose",
        input=table.encode(),
        env=poor("groups"),
    )
    assert b"groups of 32 work-items (kernel limit 48)" in done.stderr
    assert [float(line) for line in done.stdout.split()] == pytest.approx([0.5] * 1024, rel=1e-14)


def test_a_failed_build_shows_its_log_with_the_true_file():
    message = run(WORDS, status=1, env=poor("compiler")).stderr.decode()
    assert "could not build its kernel" in message
    assert "wide_product" in message
    assert "warpdice/kernel/portable/philox.inc" in message


def test_no_driver_is_a_reason(tmp_path):
    env = {**os.environ, "OCL_ICD_VENDORS": str(tmp_path)}
    env.pop("OCL_ICD_FILENAMES", None)
    reason = json.loads(output("devices --json", env=env))["devices"][-1]["reason"]
    assert reason == "no OpenCL driver is installed"
    assert reason in refusal(WORDS, status=1, env=env)
