"""What all routes share: who is calling, errors, paging, waiting and idempotency."""
