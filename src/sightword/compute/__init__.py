"""The arithmetic that everything else stands on: compiled kernels, products and threads."""
