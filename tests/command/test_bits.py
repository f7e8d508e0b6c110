import json

import numpy as np
import pytest
from support import output, refusal, run

ENGINES = {engine["name"]: engine for engine in json.loads(output("engines --json"))["engines"]}
WARPS = [name for name in ENGINES if name.startswith("warp")]
MWC_MULTIPLIER = 3487286589


def words(line, *more):
    return np.frombuffer(output(f"bits {line}", *more), "<u4")


@pytest.fixture
def raw(tmp_path):
    def write(*state):
        np.array(state, "<u4").tofile(tmp_path / "state.bin")
        return tmp_path / "state.bin"

    return write


def test_philox_has_curands_layout():
    drawn = words("--engine philox --seed 0x0123456789abcdef --stream 0x100000002 --offset 6 -n 4")
    assert list(drawn) == [0x7D0B63B7, 0x6522B829, 0x55449DE0, 0x9335FB93]


def test_philox_runs_on_into_the_next_stream(raw):
    across = words(f"--seed 1 --stream 4 --skip {2**66 - 5} -n 12")
    assert np.array_equal(across[5:], words("--seed 1 --stream 5 -n 7"))
    across = words(f"--seed 1 --offset {2**64 - 4} -n 8")
    assert np.array_equal(
        across[4:], words("--engine philox -n 4 --state", raw(1, 0, 0, 2**30, 0, 0))
    )
    state = raw(0xA4093822, 0x299F31D0, 0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344)
    assert list(words("--engine philox -n 2 --state", state)) == [0xD16CFE09, 0x94FDCCEB]


def test_words_can_be_text_or_an_array(tmp_path):
    assert output("bits --seed 20111115 -n 1e4 --format csv").split()[-1] == b"1955073260"
    output("bits --seed 1 -n 6 --cols 2 -o", tmp_path / "x.npy")
    assert np.array_equal(np.load(tmp_path / "x.npy"), words("--seed 1 -n 6").reshape(3, 2))


def test_known_answers(raw):
    ones = [0xFFFFFFFF] * 32
    assert words("--engine warp-standard --skip 9999 -n 1 --state", raw(*ones))[0] == 0xC747C2BA
    assert (
        words("--engine warp-buffered --lane 3 -n 33 --state", raw(*ones, *ones))[-1] == 0x98DAE61A
    )
    assert (
        words("--engine kiss99 --skip 1000255 -n 1 --state", raw(12345, 65435, 34221, 12345))[0]
        == 1372460312
    )
    assert words("--engine mwc64x -n 1 --state", raw(949352540, 406302289))[0] == 0x20A2560D
    assert words("--engine mwc64x --seed 0 --skip 9999 -n 1")[0] == 1689876870
    assert words("--engine park-miller --seed 1 -n 1e4")[-1] == 1043618065
    assert words("--engine mt19937 --seed 5489 -n 1e4")[-1] == 4123659995


def test_mwc_gives_the_digits_of_a_residue_that_each_step_divides(raw):
    modulus, state = MWC_MULTIPLIER * 2**96 - 1, (5, 2**32 - 1, 7, MWC_MULTIPLIER - 1)
    residue = sum(word << 32 * k for k, word in enumerate(state))
    for skip in (0, 2**64 + 5, 10**37):
        residues = [residue * pow(2**32, -skip - k, modulus) % modulus for k in range(1, 2500)]
        drawn = words(f"--engine mwc --skip {skip} -n 2499 --state", raw(*state))
        assert list(drawn) == [(value >> 96) ^ (value >> 64) % 2**32 for value in residues]


@pytest.mark.parametrize(
    ("engine", "word"),
    [("mwc", 296058790), ("mwc64x", 3880989945), ("kiss99", 779300839), ("mt19937", 1196168195)],
)
def test_seeds_and_streams_stay_as_they_are(engine, word):
    assert words(f"--engine {engine} --seed 2^40 --stream 3 -n 1")[0] == word


@pytest.mark.parametrize("engine", ENGINES)
def test_offsets_skips_and_saved_states_carry_on(engine, tmp_path):
    line, state = f"--engine {engine} --seed 7", tmp_path / "state"
    whole = words(f"{line} -n 700000")
    assert np.array_equal(words(f"{line} --offset 45 -n 699955"), whole[45:])
    assert np.array_equal(
        words(f"{line} --skip 3 --offset 1 -n 9"), whole[3 * ENGINES[engine]["lanes"] + 1 :][:9]
    )
    first = words(f"{line} --offset 5 -n 59 --save-state", state)
    second = words("-n 640 --save-state", state, "--state", state)
    third = run("bits -n 10 --state -", input=state.read_bytes().replace(b"\n", b"\r\n")).stdout
    assert first.tobytes() + second.tobytes() + third == whole[5:714].tobytes()
    assert not np.array_equal(words(f"--engine {engine} --seed 8 -n 9"), whole[:9])


@pytest.mark.parametrize("engine", WARPS)
def test_a_lane_is_a_column(engine):
    steps = words(f"--engine {engine} --seed 1 -n 32000").reshape(-1, 32)
    assert np.array_equal(
        words(f"--engine {engine} --seed 1 --lane 31 --offset 3 -n 997"), steps[3:, 31]
    )


@pytest.mark.parametrize(
    ("engine", "period"),
    [
        ("warp", 2**1024 - 1),
        ("philox", 2**130),
        ("mwc", MWC_MULTIPLIER * 2**95 - 1),
        ("mwc64x", 9223191774929879039),
    ],
)
def test_a_skip_of_any_size_wraps_at_the_period(engine, period):
    line = f"--engine {engine} --seed 1 -n 5 --skip"
    assert np.array_equal(words(line, period**5 + 2), words(line, 2))
    assert np.array_equal(words(line, "2^123456789012"), words(line, pow(2, 123456789012, period)))


@pytest.mark.parametrize("engine", ENGINES)
def test_weak_engines_are_marked_and_warn(engine):
    weak = engine in {"warp-correlated", "park-miller"}
    assert (b"weak engine" in run(f"bits --engine {engine} --seed 1 -n 1").stderr) == weak
    assert (f"{engine:<17}WEAK".encode() in output("bits --help")) == weak


@pytest.mark.parametrize("engine", [name for name in ENGINES if name != "philox"])
def test_zero_and_truncated_states_are_refused(engine, raw, tmp_path):
    size, line = ENGINES[engine]["state_bytes"] // 4, f"bits --engine {engine} -n 1 --state"
    assert "all zeros" in refusal(line, raw(*[0] * size))
    assert "truncated" in refusal(line, raw(*[7] * (size - 1)))
    saved = tmp_path / "saved"
    output(f"bits --engine {engine} --seed 1 -n 0 --save-state", saved)
    saved.write_bytes(saved.read_bytes()[: min(4 * size, 60)])
    assert "cut short" in refusal(line, saved)


def test_refusals(tmp_path, raw):
    state = tmp_path / "state"
    assert "the engine must be one of philox, mwc, warp" in refusal("bits --engine dice -n 1")
    assert "-n is needed" in refusal("bits -o", tmp_path / "x.bin")
    assert "from 0 to 31" in refusal("bits --engine warp --lane 32")
    assert "only a warp engine" in refusal("bits --engine kiss99 --lane 0")
    assert "at most 2^32" in refusal("bits --engine mt19937 --skip 2^33")
    assert "integer" in refusal("bits --engine warp --skip 1.5")
    assert "stream 1" in refusal("bits --engine park-miller --stream 1")
    assert "multiple of 32" in refusal("bits --engine warp -n 33 --save-state", state)
    assert "needs -n" in refusal("bits --save-state", state)
    assert "No such file" in refusal("bits --state", state)
    assert "at most 65536 bytes" in refusal("bits --state /dev/zero")
    assert "needs --engine" in refusal("bits --state", raw(1, 2))
    assert "--seed" in refusal("bits --engine mwc64x --seed 1 --state", raw(1, 2))
    state.write_text("123\n")
    assert "as text" in refusal("bits --engine park-miller --state", state)
    output("bits --engine warp --seed 1 -n 0 --save-state", state)
    assert "got 'engine=warp'" in refusal("bits --engine warp-standard --state", state)
    state.write_text(state.read_text(), encoding="utf-16")
    assert "UTF-16" in refusal("bits --state", state)
