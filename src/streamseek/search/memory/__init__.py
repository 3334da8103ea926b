"""What a stream shows now, judged from its looks so far."""
