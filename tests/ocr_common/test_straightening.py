import cv2
import numpy as np
import pytest

from ocr_common.straightening import straighten, widened


def test_an_arch_becomes_a_level_strip():
    photo = np.zeros((300, 400, 3), np.uint8)
    cv2.ellipse(photo, (200, 250), (150, 150), 0, 200, 270, (255, 0, 0), 20)
    cv2.ellipse(photo, (200, 250), (150, 150), 0, 270, 340, (0, 0, 255), 20)
    angles = np.radians(np.linspace(210, 330, 9))
    outer, inner = (np.stack([np.cos(angles), np.sin(angles)], 1) * radius + (200, 250) for radius in (170, 130))
    strip = straighten(photo, np.vstack([outer, inner[::-1]]))
    assert strip.shape[:2] == (40, 313) and not strip[:6].any() and not strip[-6:].any()
    assert (strip[14:26, :140, 0] == 255).all() and (strip[14:26, 175:, 2] == 255).all()


def test_margins_are_shares_of_the_height():
    box = np.array([[10, 10], [110, 10], [110, 30], [10, 30]])
    assert widened(box, 0.5, 0.1).ravel() == pytest.approx([0, 8, 120, 8, 120, 32, 0, 32], abs=1e-3)


@pytest.mark.parametrize(
    'polygon', [[5, 5] * 4, [-90, -9, -20, -9, -20, -1, -90, -1], [0, 0, 40_000, 0, 40_000, 1, 0, 1]]
)
def test_degenerate_bands_give_a_crop(polygon):
    assert straighten(np.zeros((1, 40_000, 3), np.uint8), polygon).size
