"""What turns frames into observations, and the observations themselves."""
