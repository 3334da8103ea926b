"""Data sets, training and evaluation. It replays through the code that the live engine runs."""
