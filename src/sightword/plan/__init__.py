"""Plan: the light, scales and regions to search, from what was taught and from the image."""
