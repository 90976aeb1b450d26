import pytest

from tests.support.media import write_picture, write_tone


@pytest.fixture
def picture(tmp_path):
    return str(write_picture(tmp_path / "図.png"))


@pytest.fixture
def music(tmp_path):
    """Two seconds."""
    return str(write_tone(tmp_path / "曲.wav", 2, sample_rate=8000))
