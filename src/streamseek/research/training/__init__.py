"""Future supervision: learning a memory from unlabelled video. Needs PyTorch."""
