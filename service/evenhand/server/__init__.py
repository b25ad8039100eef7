"""The service: its API, its worker, and what they store."""
