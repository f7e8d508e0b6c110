"""`warpdice pack`."""

import csv
import io
import itertools
import json
import xml.etree.ElementTree as ET

import pytest
from support import ROOT, output, refusal, run

EXAMPLE = ROOT / "examples" / "buffers.csv"
MINIMALLOC = ROOT.parent / "shared" / "data" / "minimalloc"


def saved(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "buffers.csv"
    path.write_bytes(text.encode(encoding))
    return path


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode())))


def height_of(rows):
    """Checks that no two overlap."""
    boxes = [[int(row[key]) for key in ("lower", "upper", "offset", "size")] for row in rows]
    for (lower, upper, offset, size), other in itertools.combinations(boxes, 2):
        assert (
            upper <= other[0]
            or other[1] <= lower
            or offset + size <= other[2]
            or other[2] + other[3] <= offset
        )
    return max(offset + size for _, _, offset, size in boxes)


def test_the_table_comes_back_with_offsets():
    done = run("pack --capacity 4096", EXAMPLE)
    assert [
        line.rpartition(b",")[0] for line in done.stdout.splitlines()
    ] == EXAMPLE.read_bytes().splitlines()
    assert height_of(rows_of(done.stdout)) == 4096
    assert b"height 4096, lower bound 4096: optimal" in done.stderr


def test_an_answer_read_again_keeps_its_offsets(tmp_path):
    first = output("pack", EXAMPLE)
    assert output("pack", saved(tmp_path, first.decode())) == first


def test_no_fit_is_proved_and_writes_no_file(tmp_path):
    assert "proved" in refusal("pack --capacity 4095 -o", tmp_path / "out.csv", EXAMPLE, status=1)
    assert not list(tmp_path.iterdir())
    assert (
        json.loads(output("pack --capacity 4095 --json", EXAMPLE, status=1))["outcome"]
        == "impossible"
    )


@pytest.mark.parametrize(
    ("text", "height"),
    [
        ("size,start,upper,buffer\n4,0,3,a\n4,3,9,b\n", 4),
        ("buffer_id,begin,end,size\na,0,3,4\nb,3,9,4\n", 8),
        ("id,lower,upper,size,alignment\na,0,1,1,4\nb,0,1,1,4\n", 5),
        ("id,lower,upper,size,gaps\na,0,9,4,1-2 3-5\nb,3,5,4,\n", 4),
        ("id,lower,end,size,gaps\na,0,9,4,3-4\nb,3,4,4,\n", 4),
        ("id,lower,upper,size,gaps\na,0,9,4,3-5@0:1\nb,3,5,4,\n", 5),
        ("id,lower,upper,size,hint,offset\na,0,9,4,-1,3\nb,3,5,4,0,\n", 11),
        ("id,lower,upper,size\na,0,1,9007199254740993\n\nsome,notes,follow,here\n", 2**53 + 1),
        ("id,lower,upper,size\n", 0),
        ("Buffer ID,lower,upper,size,Align\na,0,2,10,256\nb,1,3,10,256\n", 266),
        ("id,lower,upper,size,op,my notes\n#1,0,1,4,add,x\nb,0,1,4,,\nsum,0,1,8,,\n", 16),
    ],
)
def test_every_column_counts(tmp_path, text, height):
    result = json.loads(output("pack --json", saved(tmp_path, text)))
    assert (result["height"], result["lower_bound"], result["optimal"]) == (height, height, True)


@pytest.mark.parametrize(
    ("encoding", "comma"), [("utf-8-sig", ","), ("utf-16", "\t"), ("utf-8", ";")]
)
def test_spreadsheets_files_read_alike(tmp_path, encoding, comma):
    text = EXAMPLE.read_text().replace(",", comma).replace("\n", "\r\n")
    assert output("pack", saved(tmp_path, text, encoding)) == output("pack", EXAMPLE)


def test_ids_stay_text(tmp_path):
    path = saved(tmp_path, 'id,lower,upper,size\n"a,""b""",0,1,1\n=1+1,0,1,1\n<g>,0,1,1\n')
    table = output("pack --plot", tmp_path / "arena.svg", path)
    assert [row["id"] for row in rows_of(table)] == ['a,"b"', "'=1+1", "<g>"]
    assert "<g>" in "".join(ET.parse(tmp_path / "arena.svg").getroot().itertext())
    again = json.loads(output("pack --json", saved(tmp_path, table.decode())))
    assert list(again["offsets"]) == ['a,"b"', "=1+1", "<g>"]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("a,0,1,1,\na,1,2,1,", "line 3: the id 'a' is on line 2 too"),
        ("a,0,1,1,\nb,0,1,2,\nTotal,0,2,3,", "line 4: 'Total' is the sum of the rows above"),
        ("a,0,1,1,\nb,0,1,2,\nSum,0,2,3,", "line 4: 'Sum' is the sum of the rows above"),
        ("a,0,1,1,\n\nid,size,lower,upper\nb,4,5,6", "line 4: a second table begins here"),
        ('"a\nb",0,1,1,\nc,0,1,x,', "line 4: size must be"),
        ("a,0,1,-4,", "line 2: size must not be negative"),
        ("a,0,1,1.5,", "line 2"),
        ("a,0,1,99999999999999999999,", "line 2"),
        ("a,0,1", "line 2"),
        ("a,2,1,1,", "'a'"),
        ("a,0,9,1,3to5", "line 2: gaps"),
    ],
)
def test_a_mistake_is_named(tmp_path, rows, words):
    assert words in refusal("pack", saved(tmp_path, f"id,lower,upper,size,gaps\n{rows}\n"))


def test_quoted_ids_come_back_intact(tmp_path):
    ids = ['a "q"', "two\nlines", "three\r\n\r\n#lines", " padded ", "# hash", '5" pipe']
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([["id", "lower", "upper", "size"], *([name, 0, 1, 1] for name in ids)])
    table = output("pack", saved(tmp_path, text.getvalue()))
    assert [
        row["id"] for row in csv.DictReader(io.StringIO(table.decode(), newline=""), strict=True)
    ] == ids
    assert (
        list(json.loads(output("pack --json", saved(tmp_path, table.decode())))["offsets"]) == ids
    )


@pytest.mark.parametrize("column", ["alignment (bytes)", "pool", "fixed offset"])
def test_an_unknown_column_is_named(tmp_path, column):
    path = saved(tmp_path, f"id,lower,upper,size,{column}\na,0,1,1,\nb,0,1,1,256\n")
    assert f"line 3: the column '{column}' is not known" in refusal("pack", path)


@pytest.mark.skipif(not MINIMALLOC.is_dir(), reason="MiniMalloc's files are absent")
def test_the_published_problems_fit_also_backwards_and_thinned_out(tmp_path):
    files = sorted(MINIMALLOC.glob("*.csv"))
    assert files
    for path in files:
        capacity = int(path.suffixes[0][1:])
        rows = rows_of(output(f"pack --capacity {capacity}", path))
        assert height_of(rows) <= capacity
        lines = [
            f"{row['id']},-{row['upper']},-{row['lower']},{row['size']}" for row in reversed(rows)
        ]
        for kept in (lines, [line for k, line in enumerate(lines) if k % 20]):
            changed = saved(tmp_path, "\n".join(["id,lower,upper,size", *kept]))
            assert height_of(rows_of(output(f"pack --capacity {capacity}", changed))) <= capacity
    assert "time limit ran out" in refusal(
        "pack --capacity 1048576 --time-limit 0", files[0], status=1
    )
