"""The public gallery: results that their owners chose to show."""
