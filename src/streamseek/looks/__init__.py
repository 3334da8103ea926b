"""Which frame is worth the encoder's time."""
