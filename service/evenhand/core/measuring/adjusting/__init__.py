"""Gaps that are adjusted for many controls by regression."""
