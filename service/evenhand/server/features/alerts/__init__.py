"""What a finished audit does to its monitor's state."""
