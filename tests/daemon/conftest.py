from tests.support.processes import waiting_daemon  # noqa: F401
