"""Where the service meets the outside: each interface beside its local form, and their AWS forms in `aws`."""
