"""What every layer may use. Nothing here knows about streams or models."""
