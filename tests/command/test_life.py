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
        assert life("--rule 445 --boundary torus --steps 2", tmp_path / "a.npy")["hash"] == expected
    np.save(tmp_path / "a.npy", cells == 1)
    whole = (tmp_path / "a.npy").read_bytes()
    assert life("--steps 0 -", input=whole)["population"] == (cells == 1).sum()
    assert "cut short" in refusal("life --steps 0 -", input=whole[:-1])
    for bad, words in ((cells[0], "shape"), (cells / 2, "integer"), (cells * 1j, "elements")):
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


@pytest.mark.parametrize("boundary", ["torus", "dead"])
@pytest.mark.parametrize(
    ("name", "needed"),
    [("a.csv", ["--rule", "--size", "--boundary"]), ("a.npy", ["--rule", "--boundary"])],
)
def test_a_file_without_its_rule_or_space_is_not_stepped(tmp_path, name, needed, boundary):
    setting = {"--rule": "4/4/5/M", "--size": "120x9x9", "--boundary": boundary}

    def given(options):
        return " ".join(f"{option} {setting[option]}" for option in options)

    soup, file = f"{given(setting)} --soup 0.2 --seed 1", tmp_path / name
    saved = life(f"{soup} --steps 2 -o", file)
    for left_out in needed:
        rest = given(option for option in needed if option != left_out)
        message = refusal(f"life {rest} --steps 1", file)
        assert re.findall(r"--\w+", message) == [left_out]
    for use in ("--until-stable", "--steps 0 -o b.rle3", "--steps 0 --record b"):
        assert re.findall(r"--\w+", refusal(f"life {use}", file, cwd=tmp_path)) == needed
    assert life(f"{given(needed)} --steps 3", file)["hash"] == life(f"{soup} --steps 5")["hash"]
    counted = life("--steps 0", file)
    assert (counted["hash"], counted["rule"], counted["boundary"]) == (saved["hash"], None, None)


@pytest.mark.parametrize(
    ("text", "line", "needed"),
    [
        ("3D size=9\nx=1 y=1 z=1\no!", "--steps 1", "--rule"),
        ("3D version=1\nx=1 y=1 z=1 rule=4555\no!", "--steps 1", "--size"),
        ("1,2,3", "--steps 0 --format npy", "--size"),
        ("-1,2,3", "--steps 1 --boundary unbounded", "--rule"),
    ],
)
def test_only_what_is_missing_is_asked_for(text, line, needed):
    assert re.findall(r"--\w+", refusal(f"life - {line}", input=text.encode())) == [needed]


@pytest.mark.parametrize(
    "old", ["--seed 2 --steps 0 --record", "--seed 1 --steps 3 --format rle3 -o"]
)
def test_a_recording_replaces_another_file_only_by_force(tmp_path, old):
    file, line = tmp_path / "run", "life --size 16 --soup 0.3"
    run(f"{line} {old}", file)
    before = file.read_bytes()
    assert "--force" in refusal(f"{line} --seed 1 --steps 5 --record", file)
    assert file.read_bytes() == before
    run(f"{line} --seed 1 --steps 5 --force --record", file)
    run(f"{line} --seed 1 --steps 5 --record", tmp_path / "new")
    assert file.read_bytes() == (tmp_path / "new").read_bytes()


def test_a_recording_has_one_writer_at_a_time(tmp_path):
    file = tmp_path / "run"
    with subprocess.Popen(
        command(f"life {SOUP} --engine reference --steps 1e12 --record-every 1e11 --record", file)
    ) as process:
        try:
            while process.poll() is None and not can_be_read(file):
                time.sleep(0.01)
            for line in (f"life {file} --steps 1", f"life {SOUP} --steps 1 --force"):
                assert "being recorded" in refusal(line, "--record", file, status=1)
        finally:
            process.kill()
    assert life("--steps 1 --record", file, file)["generation"] == 1


def can_be_read(file):
    return subprocess.run(command("life --steps 0", file), capture_output=True).returncode == 0


def test_a_failure_on_the_way_keeps_the_counts_so_far(tmp_path):
    # The glider reaches the end of the coordinates.
    text = GLIDER.read_text().replace("pos=4,4,15", f"pos={2**24 - 9},0,0")
    line = "life - --boundary unbounded --steps 99 --stats a.csv --plot a.svg -o a.rle3"
    assert "end of the coordinates" in refusal(line, input=text.encode(), cwd=tmp_path, status=1)
    rows = np.loadtxt(tmp_path / "a.csv", int, delimiter=",", skiprows=1)
    assert len(rows) > 10
    assert rows.tolist() == [[generation, 10, 0] for generation in range(len(rows))]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "a.svg"]


def test_a_full_disk_ends_a_recording_run():
    assert "No space" in refusal(f"life {SOUP} --steps 1e12 --record /dev/full", status=1)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("--steps 1", "either a pattern"),
        ("--soup 0.5", "--steps"),
        ("--soup 1.5 --steps 1", "density"),
        ("--soup 0.5 --steps 1 --size 4x4x4x4", "64x32x16"),
        ("--soup 0.5 --steps 1 --size 1,000,000", "64x32x16"),
        ("--soup 0.5 --steps 1 --size 0", "from 1 to 2^24"),
        ("--soup 0.5 --steps 1 --size 1e5", "needs 120.8 TiB"),
        ("--soup 0.5 --steps 1 --size 1e4 --engine reference", "needs 1.8 TiB"),
        ("--soup 0.5 --steps 1e30", "--steps"),
        ("--soup 0.5 --steps 1 --rule 3D5/27", "at most 26"),
        ("--soup 0.5 --steps 1 --engine fast", "auto, reference"),
        ("--soup 0.5 --steps 1 --boundary wall", "torus, dead"),
        ("--soup 0.5 --steps 1 -o a.png", "rle3, rle, npy"),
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
