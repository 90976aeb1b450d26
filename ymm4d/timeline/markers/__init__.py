"""Markers: cues, chapters, ranges and notes at times of a timeline."""
