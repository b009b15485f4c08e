"""Whole programs: their host code, the CUDA runtime API, and the process that they run in."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import NoReturn

__all__ = ["run"]


def run(
    words: Sequence[str],
    argv: Sequence[str],
    device: str | None,
    notify: Callable[[str], None],
    around: AbstractContextManager[object] | None = None,
    conclude: Callable[[int], int] = int,
) -> NoReturn:
    """Builds the program that `words` name, with their flags, and becomes it. `words` may be one script.

    `around` is entered once the program is built, and left when it ends. `conclude` then turns its exit
    status into that of the process. `notify` gets the warnings, the progress, and the causes of faults.
    """
    if any(word.endswith(".py") and not word.startswith("-") for word in words):
        from warpsmith.programs import script

        script.run(words, argv, device, around, conclude)
    else:
        from warpsmith.programs import process

        process.run(words, argv, device, notify, around, conclude)
