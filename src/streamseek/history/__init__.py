"""Searching the stored past."""
