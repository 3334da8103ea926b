"""Ingest, looks and analysers behind one small interface: streams in; health, observations and video out."""
