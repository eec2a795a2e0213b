"""The studio: a web page and an HTTP API for teaching and trying a detector."""
