"""What the daemon keeps in its home: the database and the file cache."""
