import csv
import json
import stat
import string

import numpy as np
import pytest
from support import output, refusal, run

AWKWARD = ["--alphabet", 'a"\\,é\t😀', "--length", "0-5"]


def lines(line, *more):
    return output(f"strings {line}", *more).decode().split("\n")[:-1]


def test_a_string_depends_on_the_seed_the_stream_and_its_number_alone():
    every = lines("-n 100000 --length 32 --seed 1")
    assert {len(text) for text in every} == {32}
    assert set("".join(every)) == set(map(chr, range(33, 127)))
    assert lines("-n 3 --length 32 --seed 1 --offset 99997 --threads 1") == every[-3:]
    assert not set(lines("-n 100 --length 32 --seed 1 --stream 1")) & set(every)
    assert lines("-n 0 --length 32 --seed 1") == []


@pytest.mark.parametrize(
    ("options", "characters"),
    [
        ("--alphabet xyé€", "xyé€"),
        ("--alphabet hex", "0123456789abcdef"),
        ("--alphabet HEX", "0123456789abcdef"),
        ("--alphabet Base64", string.ascii_letters + string.digits + "+/"),
        ("--preset BASE64URL", string.ascii_letters + string.digits + "-_"),
        ("--alphabet base32", string.ascii_uppercase + "234567"),
        ("--alphabet lower --alphabet digits", string.ascii_lowercase + string.digits),
        ("--alphabet upper", string.ascii_uppercase),
        ("--alphabet letters", string.ascii_letters),
        ("--alphabet ACGT", "ACGT"),
        ("--preset alnum", string.ascii_letters + string.digits),
        ("--preset base58", set(string.ascii_letters + string.digits) - set("0OIl")),
        ("--range a-c --range 7-9 --alphabet _", "abc789_"),
        ("--range 65-67 --range U+3B1-U+3B2 --range 0x21-0x22", 'ABC!"\u03b1\u03b2'),
        ("--range=+--", "+,-"),
        ("--range=--/", "-./"),
    ],
)
def test_alphabets(options, characters):
    assert set("".join(lines(f"-n 100 --length 50 --seed 1 {options}"))) == set(characters)


def test_every_format_has_the_same_strings(tmp_path):
    expected = lines("-n 300 --seed 1", *AWKWARD)
    assert {len(text) for text in expected} == set(range(6))
    for name in ("a.txt", "b", "c.csv", "d.json", "e.npy", "f.bin"):
        run("strings -n 300 --seed 1 -o", tmp_path / name, *AWKWARD)
    for name in ("a.txt", "b"):
        assert (tmp_path / name).read_text("utf-8").split("\n")[:-1] == expected
    with (tmp_path / "c.csv").open(encoding="utf-8", newline="") as file:
        assert [text for (text,) in csv.reader(file)] == expected
    assert json.loads((tmp_path / "d.json").read_bytes())["values"] == expected
    array = np.load(tmp_path / "e.npy")
    assert [text.decode() for text in array] == expected
    assert (tmp_path / "f.bin").read_bytes() == array.tobytes()


def test_without_a_seed_nothing_tells_the_strings(tmp_path):
    first, second = (run("strings -n 1000 --length 20") for _ in range(2))
    assert first.stderr == b""
    assert len(set((first.stdout + second.stdout).split())) == 2000
    done = run("strings -n 5 --length 20 --device cuda --json -o", tmp_path / "keys")
    summary = json.loads(done.stdout)
    assert (summary["engine"], summary["device"], "seed" in summary) == ("system", "cpu", False)
    assert stat.S_IMODE((tmp_path / "keys").stat().st_mode) == 0o600
    assert b"predictable" in output("strings --help")


def test_a_weak_engine_gets_a_warning():
    assert b"weak" in run("strings -n 1 --length 5 --seed 1 --engine park-miller").stderr


def test_secure_strings_replace_a_file_that_others_could_read(tmp_path):
    keys = tmp_path / "keys"
    for line, mode in (("--seed 1", 0o644), ("", 0o600)):
        keys.touch()
        keys.chmod(0o644)
        run(f"strings -n 5 --length 20 {line} -o", keys)
        assert stat.S_IMODE(keys.stat().st_mode) == mode


@pytest.mark.parametrize(
    "options",
    [
        "-o k.csv",
        "-o k.CSV --format txt",
        "-o k.tsv --alphabet ab@",
        "--format csv --preset base64url",
    ],
)
def test_strings_that_a_spreadsheet_would_run_are_refused(options, tmp_path):
    line = f"strings -n 9 --length 5 {options}"
    assert "--preset alnum" in refusal(line, cwd=tmp_path)
    assert not any(tmp_path.iterdir())
    assert run(line, "--allow-formulas", cwd=tmp_path).stderr == b""


def test_characters_given_one_by_one_are_literal():
    parts = "--alphabet a --alphabet - --alphabet z"
    # The strings that the alphabet "a-z" has always had for this seed.
    assert lines(f"-n 2 --length 8 --seed 1 {parts}") == ["-za---aa", "---a-a-z"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--alphabet", ""], "empty"),
        (["--alphabet", "aba"], "'a' (U+0061) repeated"),
        (["--alphabet", "a\nb"], "line break"),
        (["--alphabet", "a\udce9"], "UTF-8"),
        (["--range", "01-127"], "line break"),
        (["--range", "z-a"], "upwards"),
        (["--range", "az"], "like a-z"),
        (["--range", "a-zA-Z"], "one character"),
        (["--range", "a-1e12"], "U+10FFFF at most"),
        (["--preset", "base62"], "alnum, base32"),
        (["--alphabet", "base62"], "looks like a name"),
        (["--alphabet", "a-z"], "--range"),
        (["--engine", "warp", "--seed", "1"], "philox or park-miller"),
        (["--offset", "1"], "need --seed"),
        (["--engine", "park-miller"], "need --seed"),
        (["--engine", "park-miller", "--seed", "1", "--offset", "1e9"], "repeats itself"),
        (["--seed", "1", "--offset", 2**64 - 1], "below 2^64"),
        (["--device", "gpu"], "device must be"),
    ],
)
def test_bad_options_are_refused(options, words):
    assert words in refusal("strings -n 2 --length 5", *options)


@pytest.mark.parametrize("length", ["0", "9-3", "-1", "3-", "x", "1e12"])
def test_bad_lengths_are_refused(length):
    assert "length" in refusal(f"strings -n 2 --length={length}")
