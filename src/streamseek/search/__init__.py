"""Which stream shows this now: memories, queries, ranking and following."""
