"""Work through many images with threads, processes or a cluster, and resume if cut off."""
