"""Signed bundles, which a stranger can check with no server."""
