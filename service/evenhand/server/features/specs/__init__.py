"""Stored specs and their versions."""
