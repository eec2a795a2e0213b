"""From labelled photos to what the few-shot voters learn from: views, and synthetic scenes."""
