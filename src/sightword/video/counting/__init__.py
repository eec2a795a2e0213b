"""Count the copies that a video shows, that cross lines, and that stay in zones."""
