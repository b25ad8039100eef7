"""Drafts a spec from what a batch's columns are called and hold. Where nothing tells, it makes no guess."""
