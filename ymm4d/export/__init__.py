"""Turning a timeline into files: video, sound, previews and what an upload needs."""
