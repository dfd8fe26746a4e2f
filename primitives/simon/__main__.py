"""`python -m simon`, the same as the `simon` command."""

import sys

from simon.cli import main

if __name__ == "__main__":
    sys.exit(main())
