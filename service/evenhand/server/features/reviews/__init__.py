"""What people decided about an audit. A review never changes a verdict."""
