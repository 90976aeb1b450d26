"""Judging rendered pictures and finished files, and deciding whether to go on repairing."""
