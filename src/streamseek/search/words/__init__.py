"""Finding words that are spoken, captioned or written on screen."""
