"""The marker file beside a project, and what it is read against."""
