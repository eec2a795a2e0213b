"""A small pretrained network as a feature type. Downloading it needs the ``learned`` extra."""
