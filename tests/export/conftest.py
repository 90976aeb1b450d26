import pytest

from tests.support.editors import add
from tests.support.media import write_video


@pytest.fixture
async def editor(service, project):
    return await service.app.editor()


@pytest.fixture(scope="session")
def footage(tmp_path_factory):
    """Nine seconds of numbered frames and a 440 Hz tone."""
    return write_video(tmp_path_factory.mktemp("footage") / "映像.mp4", 9, sound=True)


@pytest.fixture
async def filmed(editor, footage):
    """Three segments of footage, with a caption in the middle one. Gives the caption."""
    await add(editor, "VideoItem", footage, Length=270, Volume=100)
    return await add(editor, "TextItem", "字幕", Layer=1, Frame=150, Length=30, Y=50, FontSize=24)
