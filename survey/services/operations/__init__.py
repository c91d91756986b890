"""Running a site: jobs, locks, outages, repeated forms, metrics and backups."""
