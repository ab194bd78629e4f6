"""The commands together, and what is said when one fails."""

import io
import os
import sys
import traceback
import warnings
from pathlib import Path

import click

from .. import __version__
from .compare import compare
from .console import say, show_columns_taken
from .contrast import contrast
from .evaluate import evaluate
from .export import export
from .mislabelled import mislabelled
from .predict import predict
from .report import report
from .shares import shares
from .shifts import shifts
from .suggest import suggest
from .train import train


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="classvec")
def cli() -> None:
    """Classify labelled text, and see how each class uses a word.

    \b
    Examples:
      classvec train tweets.csv -o model
      classvec predict model new.csv -o out.csv
      classvec contrast speeches.csv --label party --group speaker -o report.html
      classvec compare model water
      classvec report model -o report.html

    A FILE or an output named - is standard input or output.
    """


for command in (train, predict, suggest, shares, evaluate, mislabelled, compare, contrast, shifts, export, report):
    cli.add_command(command)


def _is_mistake(error: Exception) -> bool:
    """Whether the system refused, or this package raised the error on purpose. No error's type can tell that."""
    last = traceback.extract_tb(error.__traceback__)[-1]
    on_purpose = Path(__file__).parents[1] in Path(last.filename).parents and (last.line or "").startswith("raise ")
    return on_purpose or isinstance(error, OSError | MemoryError | ImportError)


def _print_any_word() -> None:
    """Windows gives a pipe or a file the encoding of its region, which lacks most scripts. Our tables are UTF-8."""
    encoding = "utf-8" if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def run(arguments: list[str] | None = None) -> None:
    """Run the command. A user's mistake gets one line; `CLASSVEC_DEBUG=1` shows its traceback."""
    warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
    show_columns_taken()
    _print_any_word()
    try:
        # On Windows, click would turn `--sheet "*"` and `--words immigra*` into the names of files.
        sys.exit(cli.main(arguments, "classvec", standalone_mode=False, windows_expand_args=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        say(f"{error.format_message()} See --help.")
        sys.exit(2)
    except click.Abort:
        say("interrupted")
        sys.exit(130)
    except Exception as error:
        if os.environ.get("CLASSVEC_DEBUG"):
            raise
        if _is_mistake(error):
            say(error.args[0] if isinstance(error, KeyError) else str(error) or type(error).__name__)
            sys.exit(1)
        traceback.print_exc()
        say(f"this is a bug in gensim-classvec {__version__}, not your mistake: please report the lines above")
        sys.exit(70)
