"""From labelled photos to a model: its proposers' training, its calibration, and corrections."""
