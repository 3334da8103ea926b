"""Replays recorded vectors through the live engine's memory, queries and retrieval, and scores the answers."""
