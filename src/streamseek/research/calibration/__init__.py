"""Fitting a model's profile on pictures that people have described."""
