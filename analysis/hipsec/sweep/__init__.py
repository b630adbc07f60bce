"""Running a study's points: here or on a cluster, and only those runs that are missing."""
