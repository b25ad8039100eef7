"""Predictions that are posted as they are made."""
