"""The sources of words: captions, speech and text on screen."""
