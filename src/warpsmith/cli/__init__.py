"""The command line. Each command is a module with `configure(parser)` and `run(arguments, rest)`."""

import argparse
import importlib
import os
import re
import sys
import threading
from collections.abc import Sequence

import warpsmith
from warpsmith.base import progress
from warpsmith.base.errors import Error, OptionError

_COMMANDS = {
    "build": "compile and link kernels to PTX or LLVM IR",
    "run": "run a CUDA program with main(), or a Python script",
    "check": "run it, and find bad accesses, races and misused barriers",
    "profile": "run it, and count what each line of its kernels costs",
    "doctor": "report what is installed, or explain why a PTX file won't load",
    "editor": "set clangd up for .cu, .cuh and .cl files",
}
# argparse would read these flags of nvcc's as -o and a file's name, unless they have a second dash.
_LIKE_OUTPUT = re.compile(r"-(optimize|output-\w+|odir|objtemp|optf|options-file|opt-info)(=|$)")


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command, and returns 0 for success, 1 for an error or a finding, and 2 for bad usage."""
    words = list(sys.argv[1:] if argv is None else argv)
    listing = "\n".join(f"  {name:<10}{summary}" for name, summary in _COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="warpsmith",
        description=warpsmith.__doc__,
        epilog=f"commands:\n{listing}\n\n'warpsmith COMMAND --help' describes a command.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"warpsmith {warpsmith.__version__}")
    parser.add_argument("command", choices=_COMMANDS, metavar="COMMAND")
    name = parser.parse_args(words[:1]).command
    command = importlib.import_module(f"warpsmith.cli.{name}")
    parser = argparse.ArgumentParser(
        prog=f"warpsmith {name}", description=_COMMANDS[name], allow_abbrev=False
    )
    command.configure(parser)
    if sys.stderr.isatty():
        progress.listeners.append(_show_status)
    if "--" in words and parser.get_default("program_arguments") is not None:
        parser.set_defaults(program_arguments=words[words.index("--") + 1 :])
        del words[words.index("--") :]
    words = [f"-{word}" if _LIKE_OUTPUT.match(word) else word for word in words]
    try:
        status: int = command.run(*parser.parse_known_args(words[1:]))
        sys.stdout.flush()
        return status
    except Error as error:
        print(f"warpsmith: {error}", file=sys.stderr)
        return 2 if isinstance(error, OptionError) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader has seen enough, as `head` has.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _show_status(line: str) -> None:
    """Replaces the terminal's current line. What is compiled in the background must not disturb a program."""
    if not threading.current_thread().daemon:
        print(f"\r\033[K{line and 'warpsmith: '}{line}", end="", file=sys.stderr, flush=True)
