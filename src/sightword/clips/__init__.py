"""Teaching from video: follow a boxed object, and keep the frames worth learning from."""
