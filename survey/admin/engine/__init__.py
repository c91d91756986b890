"""The superuser's tools beside the admin index."""
