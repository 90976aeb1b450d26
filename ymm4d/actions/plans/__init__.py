"""The actions that preview, apply, revise, read and adopt plans."""
