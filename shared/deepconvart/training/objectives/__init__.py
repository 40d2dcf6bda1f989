"""What each network is taught, and from what."""
