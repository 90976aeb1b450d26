"""Pure values and functions about a timeline: no I/O, no editor."""
