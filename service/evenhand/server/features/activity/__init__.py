"""The append-only log of who created, read or erased what."""
