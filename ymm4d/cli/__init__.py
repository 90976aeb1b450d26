"""The `ymm4d` command."""
