"""Video files as tracks of vectors, for everything that is not live."""
