"""Running a site: jobs, locks, outages, metrics and backups."""
