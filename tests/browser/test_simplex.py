import pytest
from playwright.sync_api import expect

CENTRE = (0, 3**-0.5)


def test_p_and_q_are_dragged_and_p_stays_in_the_triangle(lab):
    lab.open("/gallery/simplex")
    (start,) = lab.points()
    assert lab.stroke(start, CENTRE).points()[0] == pytest.approx(CENTRE, abs=0.02)
    expect(lab.page.locator('#formula [data-numbers^="H=-"]')).to_have_text("= 1.1")
    assert lab.stroke(lab.points(1)[0], (0.5, 0.2)).points(1)[0] == pytest.approx((0.5, 0.2), abs=0.02)
    assert lab.stroke(CENTRE, (-0.4, -0.15)).points()[0] == pytest.approx((-0.4, 0), abs=0.02)
    assert lab.press("Undo").points()[0] == pytest.approx(CENTRE, abs=0.02)


def test_play_takes_a_dragged_p_to_the_nearest_corner(lab):
    lab.open("/gallery/simplex?preset=certain")
    lab.stroke(lab.points()[0], (0.3, 0.4)).play_to_end()
    assert lab.points()[0] == pytest.approx((1, 0), abs=0.02)
