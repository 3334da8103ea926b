"""ONNX graphs built from published weights, so that running a model needs no PyTorch."""
