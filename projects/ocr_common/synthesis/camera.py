"""What a camera does to a sign: uneven light, blur, low resolution, noise and JPEG."""

import random

import cv2
import numpy as np

from ocr_common.synthesis.painting import blend, fill, noise, smooth_noise


def perspective(mask: np.ndarray, rng: random.Random, strength: float) -> tuple[np.ndarray, np.ndarray]:
    """The whole mask as seen from one side, and the 3 x 3 matrix that takes its points there."""
    height, width = mask.shape
    taper = float(np.clip(rng.gauss(0, strength), -0.4, 0.4)) * min(1, width / height / 3)
    lean = rng.gauss(0, strength / 2) * min(width, 2 * height)
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    left, right = max(taper, 0) * height / 2, max(-taper, 0) * height / 2
    moved = corners + np.array([[0, left], [0, right + lean], [0, lean - right], [0, -left]], np.float32)
    moved -= moved.min(0)
    matrix = cv2.getPerspectiveTransform(corners, moved)
    return cv2.warpPerspective(mask, matrix, (width, int(moved[:, 1].max()) + 1)), matrix


def photograph(image: np.ndarray, rng: random.Random, harshness: float, blur: float = 1.0) -> np.ndarray:
    """`harshness` scales the odds of each fault. `blur` is the widest defocus, in pixels."""
    height, width = image.shape[:2]

    def happens(odds: float) -> bool:
        return rng.random() < odds * harshness

    if happens(0.35):
        image, light = image.copy(), rng.choice((0, 0, 255))
        shadow = smooth_noise(rng, height, width, max(height, width) / rng.uniform(1, 3)) * rng.choice((0.4, 4))
        blend(image, fill(rng, height, width, (light,) * 3), shadow.clip(0, 1) * rng.uniform(0.1, 0.5))
    if happens(0.6):
        contrast = rng.uniform(0.4, 1.1)
        image = cv2.addWeighted(image, contrast, image, 0, (1 - contrast) * rng.uniform(20, 220))
    if happens(0.45):
        image = cv2.GaussianBlur(image, (0, 0), max(0.3, blur * rng.uniform(0.3, 1)))
    if happens(0.12):
        shake = round(blur * rng.uniform(1.5, 3.5)) | 1
        image = cv2.blur(image, rng.choice(((shake, 1), (shake, 1), (1, shake))))
    if happens(0.15):  # a phone's sharpening
        amount = rng.uniform(0.3, 1.2)
        image = cv2.addWeighted(image, 1 + amount, cv2.GaussianBlur(image, (0, 0), 1.2), -amount, 0)
    if happens(0.5):
        image = cv2.addWeighted(image, 1, noise(rng, height, width, 3), rng.uniform(1, 9), 0, dtype=cv2.CV_8U)
    if happens(0.45):
        encoded = cv2.imencode('.jpg', image, (cv2.IMWRITE_JPEG_QUALITY, rng.randint(25, 90)))[1]
        image = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return image
