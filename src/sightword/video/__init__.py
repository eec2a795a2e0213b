"""Read video files, cameras and streams; follow objects through them; write H.264."""
