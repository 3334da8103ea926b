"""From an address to frames."""
