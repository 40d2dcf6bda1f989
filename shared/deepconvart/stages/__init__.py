"""The stages that `pipeline.py` runs around a method, and the layered painting that several methods share."""
