"""The layered model of the visual cortex: S1, C1, S2, C2, and a classifier on top."""
