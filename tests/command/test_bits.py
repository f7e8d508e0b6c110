import numpy as np
from support import output, refusal


def words(line, *more):
    return np.frombuffer(output(f"bits {line}", *more), "<u4")


def test_philox_has_curands_layout():
    drawn = words("--engine philox --seed 0x0123456789abcdef --stream 0x100000002 --offset 6 -n 4")
    assert list(drawn) == [0x7D0B63B7, 0x6522B829, 0x55449DE0, 0x9335FB93]


def test_words_can_be_text_or_an_array(tmp_path):
    assert output("bits --seed 20111115 -n 1e4 --format csv").split()[-1] == b"1955073260"
    output("bits --seed 1 -n 6 --cols 2 -o", tmp_path / "x.npy")
    assert np.array_equal(np.load(tmp_path / "x.npy"), words("--seed 1 -n 6").reshape(3, 2))


def test_refusals(tmp_path):
    assert "--engine must be" in refusal("bits --engine dice -n 1")
    assert "-n is needed" in refusal("bits -o", tmp_path / "x.bin")
