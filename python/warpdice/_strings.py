"""Random strings, in which every character of the alphabet is exactly as likely."""

from collections.abc import Sequence
from typing import Any, TypeAlias, overload

import numpy as np

from . import _core
from ._arguments import MAX_I64, U8, Result, integer, text
from ._context import CallContext, DeviceChoice, elements_of
from ._draws import Draws
from ._types import ArrayT, OutT, Seed

Alphabet: TypeAlias = str | Sequence[str]


class StringDraws(Draws[ArrayT]):
    """A part of Generator."""

    def strings(
        self,
        n: int,
        length: int,
        *,
        max_length: int | None = None,
        alphabet: Alphabet = "printable",
    ) -> list[str]:
        """Random strings. Whoever knows the seed knows them, so they are no passwords.

        Parameters
        ----------
        n, length, max_length, alphabet
            As for `warpdice.strings`.

        Returns
        -------
        list of str

        Examples
        --------
        >>> warpdice.Generator(1).strings(2, 8) == warpdice.strings(2, 8, seed=1)
        True
        """
        maker = _maker(self._choice.open(), length, max_length, alphabet)
        rows = np.empty((_count(n), maker.width), U8)
        maker.fill(self._state, rows, len(rows))
        return maker.split(rows)

    @overload
    def string_rows(
        self,
        n: int,
        length: int,
        *,
        max_length: int | None = None,
        alphabet: Alphabet = "printable",
        out: None = None,
    ) -> ArrayT: ...
    @overload
    def string_rows(
        self,
        n: int,
        length: int,
        *,
        max_length: int | None = None,
        alphabet: Alphabet = "printable",
        out: OutT,
    ) -> OutT: ...
    def string_rows(
        self,
        n: int,
        length: int,
        *,
        max_length: int | None = None,
        alphabet: Alphabet = "printable",
        out: Any = None,
    ) -> Result:
        """The values of `strings` as rows of UTF-8 and then zeros.

        Parameters
        ----------
        n, length, max_length, alphabet
            As for `warpdice.strings`.
        out : array, optional
            An array of uint8 to fill, on the host or on a GPU.

        Returns
        -------
        array of uint8

        Examples
        --------
        >>> warpdice.Generator(1).string_rows(2, 8).shape
        (2, 8)
        """
        with CallContext(self._choice, out) as context:
            maker = _maker(context.device, length, max_length, alphabet)
            rows = context.output(context.given_output((U8,), None), (_count(n), maker.width), U8)
            maker.fill(self._state, elements_of(rows), rows.shape[0])
            return context.result(rows)


def strings(
    n: int,
    length: int,
    *,
    max_length: int | None = None,
    alphabet: Alphabet = "printable",
    seed: Seed = None,
) -> list[str]:
    """Random strings, in which every character of the alphabet is exactly as likely.

    Parameters
    ----------
    n : int
        The number of strings.
    length : int
        The number of characters in each, or with `max_length` the fewest.
    max_length : int, optional
        The most characters.
    alphabet : str or list of str, optional
        The characters, such as "ACGT", or the name of a preset in any letter case: "alnum",
        "base32", "base58", "base64", "base64url", "digits", "hex", "letters", "lower", "printable"
        or "upper". A list joins several, as ["lower", "digits", "_"] does. Text that looks like a
        range or like another name is refused; `list("a-z")` gives just those three characters.
    seed : int, list of ints or SeedSequence, optional
        Without one, the strings come from the system's secure source, and are fit for passwords.

    Returns
    -------
    list of str

    Examples
    --------
    >>> len(warpdice.strings(5, 20, alphabet="base58"))
    5
    """
    if seed is not None:
        return StringDraws[Any](seed).strings(n, length, max_length=max_length, alphabet=alphabet)
    maker = _maker(DeviceChoice("cpu", None).host, length, max_length, alphabet)
    rows = np.empty((_count(n), maker.width), U8)
    maker.fill_securely(rows)
    return maker.split(rows)


def _count(n: int) -> int:
    return integer(n, "n", 0, MAX_I64)


def _maker(
    device: _core.Device, length: int, max_length: int | None, alphabet: Alphabet
) -> _core.Strings:
    shortest = integer(length, "length")
    longest = shortest if max_length is None else integer(max_length, "max_length")
    parts = alphabet if isinstance(alphabet, list | tuple) else [alphabet]
    return _core.Strings(device, shortest, longest, [text(part, "alphabet") for part in parts])
