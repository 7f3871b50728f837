"""Start LogitDesk: the window, or a command."""

import sys
from pathlib import Path


def main() -> int:
    # Installed, these packages sit inside `logitdesk`; this keeps their names the same as in a checkout.
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    from cli.app import run

    return run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
