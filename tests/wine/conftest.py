from tests.support.wine import windows_home  # noqa: F401
