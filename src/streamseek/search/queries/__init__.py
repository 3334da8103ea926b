"""From what a user asks to something that scores scenes."""
