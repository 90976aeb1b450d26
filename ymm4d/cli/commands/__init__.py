"""One module per command, named as the user types it and loaded only then.

A module has a docstring (its help; the first line is listed by `ymm4d --help`), `configure(parser)` and
`run(options) -> int`. It may raise `Ymm4dError`. `ymm4d.cli.calling` reaches the daemon; `ymm4d.cli.console` prints.
"""
