"""The few-shot model: pose votes and region votes, merged into calibrated candidates."""
