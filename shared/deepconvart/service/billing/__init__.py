"""Accounts, their keys, their credits, and buying more."""
