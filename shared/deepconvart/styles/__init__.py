"""Styles: presets, users' paintings and blends, each reduced to the description that the networks read."""
