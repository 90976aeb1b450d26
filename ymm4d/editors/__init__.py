"""The editor port and its two implementations."""
