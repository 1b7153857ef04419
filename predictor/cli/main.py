"""Runs a command, and turns its failures into one line and an exit status."""

import importlib
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence

from predictor.cli.arguments import build_parser
from predictor.cli.console import say
from predictor.errors import PredictorError


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"warning: {record.getMessage()}")


def main(argv: Sequence[str] | None = None) -> int:
    """0 if all went well, 1 if some of the input could not be read, 2 if the command failed."""
    arguments = build_parser().parse_args(argv)
    logging.getLogger("predictor").handlers = [_Warnings()]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A name may lie outside the locale's encoding.
    # A container's first process would otherwise ignore `docker stop`.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status: int = importlib.import_module(f"predictor.cli.{arguments.command}").run(arguments)
        return status
    except PredictorError as error:
        say(f"error: {error}")
    except BrokenPipeError:  # As after `| head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        say(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
    except KeyboardInterrupt:
        say("Stopped. The same command goes on from here." if arguments.command in ("predict", "train") else "Stopped.")
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)
    return 2
