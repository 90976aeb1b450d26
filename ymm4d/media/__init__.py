"""Probing, encoding and measuring picture and sound."""
