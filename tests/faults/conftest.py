import pytest

from tests.faults.rig import FPS, HEIGHT, WIDTH, proxied_rig
from tests.support.standin import write_project
from ymm4d.home import Home


@pytest.fixture(scope="module")
def shared_rig(tmp_path_factory):
    """One daemon and one stand-in for a whole module, since each start costs a second or two."""
    with proxied_rig(Home(tmp_path_factory.mktemp("rig") / "home")) as rig:
        yield rig


@pytest.fixture
def rig(shared_rig, tmp_path, request):
    """Both are running, with a new project open, which is `rig.project`."""
    rig = shared_rig
    rig.proxy.clear()
    if not rig.daemon.alive:
        rig.daemon.start()
    if not rig.stand_in.running:
        rig.stand_in.start()
    rig.project = write_project(tmp_path / "動画.ymmp", fps=FPS, width=WIDTH, height=HEIGHT)
    rig.stand_in.open(rig.project)
    failures = request.session.testsfailed
    yield rig
    if request.session.testsfailed > failures:  # A fault may still be armed.
        rig.stand_in.kill()
