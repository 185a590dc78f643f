"""Finding a checkpoint, and running it on ONNX Runtime or torch."""
