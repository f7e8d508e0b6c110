import csv
import json
import re
import struct
import subprocess
import time
from xml.etree import ElementTree

import numpy as np
import pytest
from support import ROOT, command, output, refusal, run

GOLLY = ROOT.parent / "shared" / "data" / "rle3"
EXAMPLES = ROOT / "examples" / "life"
GLIDER = EXAMPLES / "glider-5766.rle3"
SOUP = "--rule 445 --size 300x20x9 --soup 0.1 --seed 1"


def life(line, *more, **options):
    return json.loads(output(f"life --json {line}", *more, **options))


def grid(tmp_path, line, *more):
    run(f"life {line}", *more, "-o", tmp_path / "grid.npy")
    return np.load(tmp_path / "grid.npy")


def fnv1a64(data):
    value = 0xCBF29CE484222325
    for byte in data:
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return f"{value:016x}"


@pytest.mark.skipif(not GOLLY.exists(), reason="the patterns that Golly confirmed are not here")
def test_every_engine_gives_gollys_cells(tmp_path):
    with (GOLLY / "expected.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert rows
    for row in rows:
        corners = [[int(row[end + axis]) for axis in "xyz"] for end in ("min", "max")]
        grids = set()
        for engine in ("reference", "dense", "sparse", "auto"):
            line = f"--steps {row['gen']} --engine {engine} -o"
            summary = life(line, tmp_path / "a.npy", GOLLY / row["file"])
            assert (summary["rule"], summary["population"]) == (row["rule"], int(row["population"]))
            assert list(summary["bounds"].values()) == corners
            grids.add(np.load(tmp_path / "a.npy").tobytes())
        assert [fnv1a64(cells) for cells in grids] == [row["fnv1a64"]], row


@pytest.mark.parametrize("file", sorted(EXAMPLES.glob("*.rle3")), ids=lambda file: file.name)
def test_the_examples_do_what_they_say(file):
    (claim,) = re.findall(r"period \d+, displacement \(.*\)", file.read_text())
    assert f"stable from generation 0: {claim}" in output("life --until-stable", file).decode()


def test_decay_follows_the_published_counts(tmp_path):
    (tmp_path / "one.txt").write_text("0 0 0")
    line = "life --rule 1-2/1,3/5/N --boundary unbounded --steps 8"
    rows = list(csv.DictReader(output(line, tmp_path / "one.txt", "--stats").decode().splitlines()))
    assert [int(row["population"]) for row in rows] == [1, 6, 6, 30, 6, 30, 54, 126, 54]


def test_a_glider_in_a_huge_universe():
    summary = life("--size 1e6 --steps 40000", GLIDER)
    start = life("--steps 0", GLIDER)["bounds"]["low"]
    assert summary["bounds"]["low"] == [start[0] + 10000, start[1] + 10000, start[2]]
    assert (summary["generation"], summary["population"], summary["engine"]) == (
        40000,
        10,
        "sparse",
    )


def test_grids_of_any_type_and_order_are_read(tmp_path):
    cells = grid(tmp_path, f"{SOUP} --steps 3")
    assert (cells.shape, cells.dtype, cells.max()) == ((9, 20, 300), np.uint8, 4)
    expected = life(f"{SOUP} --steps 5")["hash"]
    for form in (cells, np.asfortranarray(cells), cells.astype(">i4"), cells.astype(float)):
        np.save(tmp_path / "a.npy", form)
        assert life("--rule 445 --steps 2", tmp_path / "a.npy")["hash"] == expected
    np.save(tmp_path / "a.npy", cells == 1)
    whole = (tmp_path / "a.npy").read_bytes()
    assert life("--steps 0 -", input=whole)["population"] == (cells == 1).sum()
    assert "cut short" in refusal("life --steps 0 -", input=whole[:-1])
    for bad, words in ((cells[0], "shape"), (cells / 2, "whole number"), (cells * 1j, "elements")):
        np.save(tmp_path / "a.npy", bad)
        assert words in refusal("life --steps 0", tmp_path / "a.npy")


def test_utf16_reads_like_utf8():
    text = GLIDER.read_text().replace("\n", "\r\n").encode("utf-16")
    assert life("--steps 1 -", input=text)["hash"] == life("--steps 1", GLIDER)["hash"]


def chunks_of(data):
    while data:
        name, size, _ = struct.unpack("<4sii", data[:12])
        yield name, data[12 : 12 + size]
        data = data[12 + size :]


def test_vox_places_several_models(tmp_path):
    expected = grid(tmp_path, f"{SOUP} --steps 2")
    data = output(f"life {SOUP} --steps 2 --format vox")
    assert struct.unpack("<4si4sii", data[:20]) == (b"VOX ", 150, b"MAIN", 0, len(data) - 20)
    parts = {}
    for name, content in chunks_of(data[20:]):
        parts.setdefault(name, []).append(content)
    assert (len(parts[b"SIZE"]), len(parts[b"RGBA"][0])) == (2, 1024)
    placed = np.zeros_like(expected)
    for size, voxels, node in zip(parts[b"SIZE"], parts[b"XYZI"], parts[b"nTRN"][1:], strict=True):
        middle = np.array(node[node.index(b"_t") + 6 :].split(), int)
        x, y, z, state = np.frombuffer(voxels[4:], np.uint8).reshape(-1, 4).T.astype(int)
        corner = middle - np.frombuffer(size, "<i4") // 2
        placed[z + corner[2], y + corner[1], x + corner[0]] = state
    assert (placed == expected).all()


def test_vti_has_the_grid(tmp_path):
    expected = grid(tmp_path, f"{SOUP} --steps 2").tobytes()
    head, rest = output(f"life {SOUP} --steps 2 --format vti").split(b"\n_", 1)
    assert rest.startswith(struct.pack("<Q", len(expected)) + expected)
    tree = ElementTree.fromstring(head + rest[8 + len(expected) :])
    assert tree.find("ImageData").get("WholeExtent") == "0 300 0 20 0 9"


def test_statistics_and_their_plot(tmp_path):
    files = ["--stats", tmp_path / "a.csv", "--plot", tmp_path / "a.svg"]
    summary = life("--rule Pyroclastic --size 12 --soup 0.2 --seed 1 --steps 5000", *files)
    rows = np.loadtxt(tmp_path / "a.csv", int, delimiter=",", skiprows=1)
    assert list(rows[-1]) == [len(rows) - 1, summary["population"], summary["decaying"]]
    lines = ElementTree.parse(tmp_path / "a.svg").findall(".//{*}polyline")
    assert [500 < len(line.get("points").split()) <= 2048 for line in lines] == [True, True]


def test_a_killed_recording_opens_and_resumes(tmp_path):
    file = tmp_path / "run.recording"
    with subprocess.Popen(command(f"life {SOUP} --steps 1e12 --record", file)) as process:
        while process.poll() is None and (not file.exists() or file.stat().st_size < 300000):
            time.sleep(0.01)
        process.kill()
    last = life("--steps 7 --record-every 3 --record", file, file)["generation"]
    for generation in (2, last - 4, last):
        direct = life(f"{SOUP} --steps {generation}")
        assert life(f"--steps 0 --frame {generation}", file)["hash"] == direct["hash"]
    assert "no frame" in refusal(f"life --steps 0 --frame {last - 2}", file)
    before = file.read_bytes()
    assert "last frame" in refusal("life --steps 1 --frame 2 --record", file, file)
    assert file.read_bytes() == before


def test_a_full_disk_ends_a_recording_run():
    assert "No space" in refusal(f"life {SOUP} --steps 1e12 --record /dev/full", status=1)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("--steps 1", "either a pattern"),
        ("--soup 0.5", "--steps"),
        ("--soup 1.5 --steps 1", "density"),
        ("--soup 0.5 --steps 1 --size 4x4", "64x32x16"),
        ("--soup 0.5 --steps 1 --size 1,000,000", "64x32x16"),
        ("--soup 0.5 --steps 1 --size 0", "from 1 to 2^24"),
        ("--soup 0.5 --steps 1 --size 1e5", "needs 120.8 TiB"),
        ("--soup 0.5 --steps 1 --size 1e4 --engine reference", "needs 1.8 TiB"),
        ("--soup 0.5 --steps 1e30", "--steps"),
        ("--soup 0.5 --steps 1 --rule 3D5/27", "at most 26"),
        ("--soup 0.5 --steps 1 --engine fast", "auto, reference"),
        ("--soup 0.5 --steps 1 --boundary wall", "torus, dead"),
        ("--soup 0.5 --steps 1 -o a.png", "rle3, npy"),
        ("--soup 0.5 --steps 1 --record a.npy -o a.npy", "must differ"),
        (f"--steps 1 --stats {GLIDER}", ".csv"),
    ],
)
def test_bad_options_are_refused_and_leave_nothing(line, words, tmp_path):
    assert words in refusal(f"life {line}", cwd=tmp_path)
    assert not any(tmp_path.iterdir())


def test_a_generation_that_would_overflow_is_refused():
    text = f"3D gen={2**64 - 2}\no!".encode()
    assert "below 2^64" in refusal("life - --steps 2", input=text)
