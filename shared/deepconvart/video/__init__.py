"""Painting a video without flicker. PyAV is slow to import, so only `formats` is loaded until a video is painted."""
