"""Under mpirun, the output has the same bytes for any number of ranks."""

import json
import os
import shutil
import subprocess

import pytest
from support import BIN, ROOT, command, device_named, run

pytestmark = pytest.mark.skipif(
    not (BIN / "warpdice-mpi.so").exists() or shutil.which("mpirun") is None, reason="no MPI"
)

# One machine: shared memory, and no network.
LAUNCH = [
    "mpirun",
    "--quiet",
    "--oversubscribe",
    "--allow-run-as-root",
    "--mca",
    "btl",
    "self,vader",
    "--mca",
    "pml",
    "ob1",
]
GLIDER = ROOT / "examples/life/glider-4555.rle3"
PRICING = ROOT / "examples/pricing"


def launch(*words, status=0, **options):
    done = subprocess.run(
        [*LAUNCH, *words], capture_output=True, timeout=120, stdin=subprocess.DEVNULL, **options
    )
    assert done.returncode == status, done.stderr.decode()
    return done


def on_ranks(ranks, line, *more, **options):
    return launch("-n", str(ranks), *command(line, *more), **options)


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    "line",
    [
        "sample gamma --shape 0.5,2,8 -n 3000003 --seed 1 --offset 5 -o x.npy",
        "sample poisson --lam 30 -n 900000 --cols 3 --seed 1 -o x.csv",
        "sample dirichlet --alpha 1,2,3 -n 200000 --seed 1",
        "sample normal -n 2 --seed 1 -o x.bin",
        "sample sobol --dims 5 -n 500000 --seed 1 --format bin",
        "sample normal -n 100000 --seed 1 --check",
        "strings -n 700000 --length 0-20 --alphabet aß€ --seed 1 -o x.txt",
        "strings -n 700000 --length 12 --seed 1 -o x.bin",
        f"price {PRICING}/autocallable.json --seed 1 -n 200000 --greeks --plot x.svg",
        f"price {PRICING}/asian.json --seed 1 --tolerance 1e-3 --dtype f32",
        f"price {PRICING}/smile.json -o x.csv",
        "life --size 70x50x100 --soup 0.3 --seed 1 --steps 9 --engine dense --stats -o x.rle3",
        "life --rule 4/4/5/M --size 40x33x67 --boundary dead --soup 0.2 --seed 1 --steps 20"
        " --record x.rec",
        f"life {GLIDER} --size 24x24x64 --engine dense --steps 300 -o x.npy",
        f"life {GLIDER} --size 24x24x64 --engine dense --until-stable",
        f"tridiag {ROOT}/examples/spline.csv",
    ],
    ids=lambda line: " ".join(word.rpartition("/")[2] for word in line.split()),
)
def test_any_number_of_ranks_writes_the_same_bytes(line, tmp_path):
    expected = run(line, cwd=tmp_path).stdout, files_in(tmp_path)
    assert any(expected)
    for ranks in (1, 2, 3):
        for path in tmp_path.iterdir():
            path.unlink()
        assert (on_ranks(ranks, line, cwd=tmp_path).stdout, files_in(tmp_path)) == expected, ranks


@pytest.mark.parametrize(
    "line",
    [
        "sample normal -n 5000000 -o x.bin",
        f"price {PRICING}/asian.json",
        "life --size 96 --soup 0.3 --steps 3",
    ],
)
def test_each_rank_does_a_part(line, tmp_path):
    done = launch("--tag-output", "-n", "3", *command(line + " --seed 1 --verbose"), cwd=tmp_path)
    launches = [text for text in done.stderr.decode().splitlines() if "alloc" in text]
    assert {text.partition("]")[0][-1] for text in launches} == {"0", "1", "2"}


@pytest.mark.parametrize(
    "line",
    [
        "sample normal -n 4e7 -o x.bin",
        f"price {PRICING}/asian.json",
        "life --size 96x80x200 --soup 0.3 --steps 9 --engine dense -o x.npy",
    ],
)
def test_ranks_on_cuda_write_the_cpus_bytes(line, tmp_path):
    if not device_named("cuda")["available"]:
        pytest.skip("cuda is not available")
    expected = run(line + " --seed 1 --device cpu", cwd=tmp_path).stdout, files_in(tmp_path)
    for path in tmp_path.iterdir():
        path.unlink()
    assert (
        on_ranks(3, line + " --seed 1 --device cuda", cwd=tmp_path).stdout,
        files_in(tmp_path),
    ) == expected


def test_ranks_agree_on_a_drawn_seed(tmp_path):
    summary = json.loads(
        on_ranks(3, "sample normal -n 3000000 --json -o", tmp_path / "x.bin").stdout
    )
    assert summary["ranks"] == 3
    assert (tmp_path / "x.bin").read_bytes() == run(
        "sample normal -n 3000000 --format bin --seed", summary["seed"]
    ).stdout


def test_ranks_without_a_common_folder_send_their_parts(tmp_path):
    line = "sample normal -n 3000000 --seed 1 -o x.npy"
    for name in "abc":
        (tmp_path / name).mkdir()
    launch(
        "-n",
        "1",
        "--wdir",
        tmp_path / "a",
        *command(line),
        ":",
        "-n",
        "2",
        "--wdir",
        tmp_path / "b",
        *command(line),
    )
    run(line, cwd=tmp_path / "c")
    assert files_in(tmp_path / "a") == files_in(tmp_path / "c")
    assert files_in(tmp_path / "b") == {}


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("sample gamma --shape -1 -n 5", 2, "shape"),
        ("sample normal -n 1e7 --seed 1 -o /dev/full --format bin", 1, "space"),
        ("price none.json", 2, "none.json"),
        ("life none.rle3 --steps 1", 2, "none.rle3"),
        ("nonsense", 2, "nonsense"),
    ],
)
def test_an_error_is_told_once(line, status, cause, tmp_path):
    done = on_ranks(3, line, status=status, cwd=tmp_path)
    assert done.stderr.decode().count("warpdice: ") == 1
    assert cause in done.stderr.decode()


@pytest.mark.parametrize(
    "line",
    [
        "sample normal -n 1e9 -o x.bin",
        f"price {PRICING}/asian.json -n 1e11",
        "life --size 96 --soup 0.3 --steps 1e9 -o x.npy",
    ],
)
def test_an_error_on_one_rank_ends_all_and_leaves_no_file(line, tmp_path):
    line += " --seed 1"
    done = launch(
        "-n",
        "2",
        *command(line),
        ":",
        "-n",
        "1",
        *command(line + " --device cuda:99"),
        status=1,
        cwd=tmp_path,
    )
    assert done.stderr.decode().count("warpdice: ") == 1
    assert "rank 2" in done.stderr.decode()
    assert files_in(tmp_path) == {}


def test_the_command_does_without_mpi(tmp_path):
    alone = shutil.copy(BIN / "warpdice", tmp_path)
    assert b"mpi" not in subprocess.run(
        ["ldd", alone], capture_output=True, check=True
    ).stdout.replace(os.fsencode(tmp_path), b"")
    done = launch("-n", "2", alone, "devices", status=1)
    assert done.stderr.decode().count("warpdice: ") == 1
    assert "install Open MPI" in done.stderr.decode()
