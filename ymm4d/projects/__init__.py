"""How a job works on a project: pinning, exactly-once commits and recovery."""
