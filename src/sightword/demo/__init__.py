"""The demo, which needs no download: drawn objects in composed scenes."""
