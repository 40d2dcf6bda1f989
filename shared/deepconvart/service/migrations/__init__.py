"""Upgrades of what earlier releases stored: Alembic's for the tables, and `specs` for the jobs' JSON."""
