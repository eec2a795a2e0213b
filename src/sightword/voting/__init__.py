"""From features to objects: vocabularies, votes, peaks and thresholds."""
