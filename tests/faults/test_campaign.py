"""The first rounds of the campaign. `python -m tests.faults.campaign` plays 200."""

import pytest

from tests.faults.campaign import Round, Scenario


@pytest.mark.parametrize("number", range(12))
def test_round(rig, tmp_path, number):
    Round(rig, tmp_path, Scenario.draw(0, number)).play()
