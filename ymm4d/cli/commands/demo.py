"""Make a short video through the MCP shim, a daemon and the file editor. Needs no YMM4.

It uses a temporary home, so your own settings and jobs are not touched.
"""

import argparse

from ymm4d.cli.arguments import absolute


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", nargs="?", default="ymm4d-demo", help="where to write (ymm4d-demo)")


def run(options: argparse.Namespace) -> int:
    from ymm4d.demo.show import make_video

    make_video(absolute(options.folder).resolve())
    return 0
