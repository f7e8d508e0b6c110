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
        f"price {PRICING}/book.csv --market {PRICING}/market.json --seed 1 -n 65536 -o x.csv",
        "life --size 70x50x100 --soup 0.3 --seed 1 --steps 9 --engine dense --stats -o x.rle3",
        "life --rule 4/4/5/M --size 40x33x67 --boundary dead --soup 0.2 --seed 1 --steps 20"
        " --record x.rec",
        f"life {GLIDER} --size 24x24x64 --engine dense --steps 300 -o x.npy",
        f"life {GLIDER} --size 24x24x64 --engine dense --until-stable",
        "census --rule 5766 --soup 0.28 -n 3001 --seed 1 --checkpoint x.census -o x.csv",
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


def each_rank(script, ranks=3, **options):
    """Runs a shell script on each rank, with the command as $0 and the rank as $RANK."""
    script = f"RANK=$OMPI_COMM_WORLD_RANK; {script}"
    return launch("-n", str(ranks), "sh", "-c", script, BIN / "warpdice", **options)


def test_only_the_root_writes_the_file(tmp_path):
    # Ranks on different hosts would corrupt a file on NFS. Here the others cannot write so much.
    line = "sample normal -n 4e6 --seed 1 --threads 1 --format bin"
    each_rank(f'[ $RANK = 0 ] || ulimit -f 20000; exec "$0" {line} -o x', cwd=tmp_path)
    assert (tmp_path / "x").read_bytes() == run(line).stdout


@pytest.mark.parametrize(
    "line",
    [
        "sample normal -n 1e6 --seed $RANK -o x$RANK.npy",
        f"price {PRICING}/asian.json -n 4096 --seed $RANK -o x$RANK.csv",
        "bits -n 9 --seed $RANK -o x$RANK.bin",
    ],
)
def test_ranks_with_different_jobs_run_apart(line, tmp_path):
    each_rank(f'exec "$0" {line}', cwd=tmp_path)
    written = files_in(tmp_path)
    for rank in "012":
        run(line.replace("$RANK", rank), cwd=tmp_path)
    assert len(set(written.values())) == 3
    assert written == files_in(tmp_path)


def test_the_same_words_in_different_folders_are_different_jobs(tmp_path):
    line = "price job.json -n 4096 --seed 1"
    for rank, name in enumerate(["asian.json", "barrier_basket.json"]):
        (tmp_path / str(rank)).mkdir()
        shutil.copy(PRICING / name, tmp_path / str(rank) / "job.json")
    each_rank(f'cd $RANK; exec "$0" {line} -o x.csv', ranks=2, cwd=tmp_path)
    for folder in tmp_path.iterdir():
        assert (folder / "x.csv").read_bytes() == run(line, cwd=folder).stdout


def test_the_root_reads_the_files_that_a_book_names(tmp_path):
    model = '{"v0": 0.04, "kappa": 1, "theta": 0.04, "xi": 0.5, "rho": 0}'
    (tmp_path / "model.json").write_text(model)
    (tmp_path / "book.csv").write_text(
        "spot,strike,maturity,heston\n100,90,1,none.json\n100,90,1,/dev/stdin\n"
    )
    line = "price book.csv"
    expected = run(line, input=model.encode(), status=1, cwd=tmp_path).stdout
    assert b"closed_form" in expected
    script = f'[ $RANK != 0 ] || exec <model.json; exec "$0" {line}'
    assert each_rank(script, status=1, cwd=tmp_path).stdout == expected


def test_different_jobs_may_not_write_one_file(tmp_path):
    done = each_rank('exec "$0" sample normal -n 9 --seed $RANK -o x.npy', status=2, cwd=tmp_path)
    assert done.stderr.decode().count("different jobs") == 1
    assert files_in(tmp_path) == {}


@pytest.mark.parametrize(
    "variables",
    ["", "SLURM_STEP_NUM_TASKS=9 SLURM_NTASKS=9 SLURM_PROCID=0"],
    ids=["bare", "nested"],
)
def test_a_launcher_that_only_speaks_pmix_is_recognised(variables, tmp_path):
    line = "sample normal -n 1e6 --seed 1 --format bin"
    hidden = "env -u OMPI_COMM_WORLD_SIZE -u OMPI_COMM_WORLD_RANK"
    done = each_rank(f'exec {hidden} {variables} "$0" {line} --json -o x', cwd=tmp_path)
    assert json.loads(done.stdout)["ranks"] == 3
    assert (tmp_path / "x").read_bytes() == run(line).stdout


SRUN_PMIX = {"PMIX_RANK": "0", "PMIX_NAMESPACE": "slurm.pmix.7.0", "SLURM_STEP_NUM_TASKS": "4"}


@pytest.mark.parametrize(
    ("variables", "needs_mpi"),
    [
        ({"OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "4"}, True),
        ({"PMI_RANK": "0", "PMI_SIZE": "4"}, True),
        ({"PMI_ID": "0", "PMI_PORT": "unused"}, True),
        (SRUN_PMIX, True),
        (SRUN_PMIX | {"WARPDICE_MPI": "0"}, False),
        (SRUN_PMIX | {"SLURM_STEP_NUM_TASKS": "1", "SLURM_NTASKS": "4"}, False),
        (SRUN_PMIX | {"SLURM_PTY_PORT": "1"}, False),
        (SRUN_PMIX | {"OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "1"}, False),
        # A batch script, and srun --mpi=none.
        ({"SLURM_PROCID": "0", "SLURM_NTASKS": "4"}, False),
        ({"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "4"}, False),
    ],
)
def test_the_variables_of_each_launcher(variables, needs_mpi, tmp_path):
    # A copy without the module fails exactly when it would start MPI.
    alone = shutil.copy(BIN / "warpdice", tmp_path)
    done = subprocess.run([alone, "engines"], env=os.environ | variables, capture_output=True)
    assert (done.returncode, b"warpdice-mpi.so" in done.stderr) == (needs_mpi, needs_mpi)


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
