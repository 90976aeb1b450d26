import pytest

from tests.support.browser import CHROMIUM, Dashboard, chromium, new_link
from tests.support.processes import waiting_daemon  # noqa: F401
from tests.support.projects import text_item, write_items


@pytest.fixture
async def served(waiting_daemon, tmp_path):  # noqa: F811
    """A running daemon with a 60 s project, whose clips have edges at 0, 12, 30 and 60 s."""
    path = write_items(tmp_path / "動画.ymmp", [text_item(0, 360), text_item(900, 900, Text="後半")])
    await waiting_daemon.start()("control/open", path=path)
    return waiting_daemon


@pytest.fixture
async def browser():
    if not CHROMIUM:
        pytest.skip("there is no chromium on PATH")
    async with chromium() as browser:
        yield browser


@pytest.fixture
async def ui(browser, served):
    ui = await Dashboard.open(browser, new_link(served))
    await ui.until("state.timeline && view.layers.length")
    yield ui
    assert ui.problems == []
