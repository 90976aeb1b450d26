"""Durable video editing in YukkuriMovieMaker4 over MCP."""

__version__ = "0.1.0"
