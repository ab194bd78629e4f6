"""The `classvec` command's entry point."""

import sys

from ._support.notices import needs


def main() -> None:
    try:
        with needs("cli"):
            from ._command.main import run
    except ModuleNotFoundError as error:
        sys.exit(f"classvec: {error}")
    run()


if __name__ == "__main__":
    main()
