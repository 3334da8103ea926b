"""Which streams there are and how each is doing, and handing their observations to the features."""
