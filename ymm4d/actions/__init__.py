"""The catalogue of actions and their handlers, by subject."""
