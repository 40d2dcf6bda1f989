"""Teaches the networks, and makes the files that ship beside the code: weights, int8 ranges, graphs and presets."""
