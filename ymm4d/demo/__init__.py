"""A short video made from nothing, the way Claude makes one: through the shim, the daemon and an editor."""
