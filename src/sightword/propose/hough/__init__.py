"""The first paper's voter: counted associations vote in one Hough space per object."""
