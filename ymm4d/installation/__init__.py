"""Connects Claude, the daemon and YMM4 on a user's PC, and checks those links."""
