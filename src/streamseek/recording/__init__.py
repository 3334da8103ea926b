"""Video on disk: writing it as segment files on the worker's node, and joining those into one MP4."""
