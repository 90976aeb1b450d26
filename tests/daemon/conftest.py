from tests.support.processes import daemon, waiting_daemon  # noqa: F401
