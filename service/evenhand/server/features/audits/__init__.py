"""Audits: submitting, computing, reading and verifying them."""
