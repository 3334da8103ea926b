"""Pictures and words as vectors, and the numbers that depend on the model."""
