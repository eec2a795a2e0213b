"""The HTTP API. Each route's docstring is shown at /docs."""
