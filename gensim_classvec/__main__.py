"""The `classvec` command's entry point."""

import sys

from ._notices import needs


def main() -> None:
    try:
        with needs("cli"):
            from .cli import run
    except ModuleNotFoundError as error:
        sys.exit(f"classvec: {error}")
    run()


if __name__ == "__main__":
    main()
