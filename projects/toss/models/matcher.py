"""The text-based Hungarian matching of equation 4."""

import numpy as np
from mmocr.registry import TASK_UTILS
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from toss.models.targets import to_device


@TASK_UTILS.register_module()
class HungarianTextMatcher:
    """Gives each word its own query, at the least total cost. Words beyond the number of queries get none."""

    def __init__(self, class_weight: float = 0.2, distance_weight: float = 1.0) -> None:
        self.class_weight, self.distance_weight = class_weight, distance_weight

    def __call__(
        self, text_cost: Tensor, scores: Tensor, images: np.ndarray, distances: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The tensors are [N, Q]: each word against the queries of its image, which `images` [N] names.

        `distances` are from where the alignment found the word, never from an annotation.
        Returns the indices of the matched words, and of their queries.
        """
        cost = text_cost - self.class_weight * scores
        if distances is not None:
            cost = cost + self.distance_weight * distances
        on_host = cost.detach().nan_to_num(1e4, 1e4, -1e4).cpu().numpy()
        pairs = [np.zeros((2, 0), np.int64)]
        for image in np.unique(images):
            own = np.flatnonzero(images == image)
            words, queries = linear_sum_assignment(on_host[own])
            pairs.append(np.stack([own[words], queries]))
        matched = to_device(np.concatenate(pairs, 1), cost.device)
        return matched[0], matched[1]
