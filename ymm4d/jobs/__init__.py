"""Durable jobs: store, runner and states. Knows nothing about video."""
