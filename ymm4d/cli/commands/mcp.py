"""Serve MCP on stdin and stdout. This is the command that Claude runs."""

import argparse
import gc


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no arguments."""


def run(options: argparse.Namespace) -> int:
    gc.disable()  # Loading the SDK makes many objects and no garbage.
    from ymm4d.shim.server import serve

    gc.freeze()
    gc.enable()
    serve()
    return 0
