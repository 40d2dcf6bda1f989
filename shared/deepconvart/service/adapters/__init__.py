"""The database, files, queues and counters. Each interface is beside its local form, and `aws` has the others."""
