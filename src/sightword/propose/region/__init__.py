"""Region votes: every cell of the image votes for the box of the object that it lies on."""
