import sys

from ymm4d.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
