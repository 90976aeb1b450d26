"""The editor that works on a .ymmp without YMM4."""
