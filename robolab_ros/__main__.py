"""`python -m robolab_ros` is the `robolab` command."""

import sys

from robolab_ros.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
