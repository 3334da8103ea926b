"""What turns frames, sound and captions into observations, and the observations themselves."""
