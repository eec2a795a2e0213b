"""A small pretrained network as a feature type. It needs the ``learned`` extra."""
