"""Script files (台本), as people save them. Everything here blocks."""
