"""Specs run on a schedule."""
