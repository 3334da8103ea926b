"""Ingest and encoding behind one small interface: streams in; states, vectors and pictures out."""
