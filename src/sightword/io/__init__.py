"""Reading and writing: images, labels, results and model files."""
