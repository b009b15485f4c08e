"""Runs a user's Python script in this process, as `python` would."""

import os
import runpy
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NoReturn

from warpsmith.base.errors import Error, OptionError
from warpsmith.runtime import devices


def run(
    words: Sequence[str],
    argv: Sequence[str],
    device: str | None,
    around: AbstractContextManager[object] | None,
    conclude: Callable[[int], int],
) -> NoReturn:
    """The arguments are those of `programs.run`."""
    path, *others = words
    if others:
        raise OptionError("a Python script takes no other files or flags. Its own arguments follow '--'.")
    if not os.path.isfile(path):
        raise Error(f"{path}: there is no such file.")
    if device is not None:
        devices.prefer(device)
    sys.argv = [path, *argv]
    sys.path[0] = os.path.dirname(os.path.realpath(path))
    with nullcontext() if around is None else around:
        status = _status_of(path)
        # The script's threads may still launch. A plain join would wait for ever on an idle pool.
        threading._shutdown()  # type: ignore[attr-defined]
    sys.exit(conclude(status))


def _status_of(path: str) -> int:
    try:
        runpy.run_path(path, run_name="__main__")
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return stop.code or 0
        sys.stderr.write(f"{stop.code}\n")
        return 1
    except (Exception, KeyboardInterrupt) as error:
        # The script's user wants to see its frames, and none of ours.
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != path:
            frames = frames.tb_next
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        return 128 + signal.SIGINT if isinstance(error, KeyboardInterrupt) else 1
    return 0
