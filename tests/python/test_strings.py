"""Alphabets are read as the command reads them."""

import base64

import pytest
import warpdice as wd
from support import output


@pytest.mark.parametrize(
    ("alphabet", "options"),
    [
        ("HEX", "--preset hex"),
        ("lower", "--range a-z"),
        (["upper", "digits", "_"], "--range A-Z --range 0-9 --alphabet _"),
        (list("a-z"), "--alphabet a --alphabet - --alphabet z"),
    ],
)
def test_presets_and_lists(alphabet, options):
    expected = output(f"strings -n 20 --length 30 --seed 3 {options}").decode().split()
    assert wd.strings(20, 30, alphabet=alphabet, seed=3) == expected


@pytest.mark.parametrize(
    ("name", "encode"),
    [
        ("base32", base64.b32encode),
        ("base64", base64.b64encode),
        ("base64url", base64.urlsafe_b64encode),
    ],
)
def test_the_encodings_have_the_characters_of_rfc_4648(name, encode):
    expected = set(encode(bytes(range(256)) * 15).decode())
    assert set("".join(wd.strings(100, 100, alphabet=name, seed=1))) == expected


@pytest.mark.parametrize("alphabet", ["a-z", "A-Z0-9", "base62", ["lower", "0-9"], []])
def test_what_would_make_weak_passwords_is_refused(alphabet):
    with pytest.raises(ValueError, match="alphabet"):
        wd.strings(1, 20, alphabet=alphabet)
