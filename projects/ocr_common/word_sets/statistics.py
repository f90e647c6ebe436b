"""The paper's statistics of a data set: counts, word lengths, resolution and contrast."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np

from ocr_common.conversion import SPLITS

_MOST_MEASURED = 5000  # of a language; more would not change its mean contrast by a grey level


def evenly_sampled(languages: Sequence[str]) -> list[bool]:
    """Which of the words in these languages to measure the contrast of."""
    steps = {language: -(-count // _MOST_MEASURED) for language, count in Counter(languages).items()}
    turns = {language: cycle(range(step)) for language, step in steps.items()}
    return [next(turns[language]) == 0 for language in languages]


def measure(grey: np.ndarray) -> tuple[int, int, float]:
    """Width, height, and global contrast: the standard deviation of the grey levels [H, W]."""
    return grey.shape[1], grey.shape[0], float(cv2.meanStdDev(grey)[1].item())


class Statistics:
    def __init__(self) -> None:
        self.rows: dict[str, list[tuple[float, ...]]] = defaultdict(list)

    def add(self, language: str, split: str, text: str, measures: tuple[int, int, float]) -> None:
        self.rows[language].append((SPLITS.index(split), len(text), *measures))

    def table(self) -> list[str]:
        lines = [
            f'{"language":<12}{"train":>8}{"val":>8}{"test":>8}{"total":>8}  length min/mean/max  median size  contrast'
        ]
        tables = {language: np.array(rows) for language, rows in sorted(self.rows.items())}
        for table in tables.values():  # so that each language counts in full towards the mean of all
            np.nan_to_num(table[:, -1], copy=False, nan=np.nanmean(table[:, -1]))
        for language, rows in [*tables.items(), ('all', np.vstack(list(tables.values())))]:
            splits, lengths, widths, heights, contrasts = rows.T
            counts = ''.join(f'{count:>8,}' for count in (*np.bincount(splits.astype(int), minlength=3), len(rows)))
            length = f'{lengths.min():.0f} / {lengths.mean():.1f} / {lengths.max():.0f}'
            size = f'{np.median(widths):.0f} x {np.median(heights):.0f}'
            lines.append(f'{language:<12}{counts}{length:>21}{size:>13}{contrasts.mean():>10.1f}')
        return lines

    def plot(self, path: Path) -> None:
        from matplotlib.figure import Figure

        figure = Figure((11, 8), layout='constrained')
        counts, lengths, sizes, contrasts = figure.subplots(2, 2).flat
        for language, rows in sorted(self.rows.items()):
            _, length, width, height, contrast = np.array(rows).T
            counts.barh(language, len(rows))
            lengths.hist(length, np.arange(0.5, length.max() + 1), histtype='step', density=True)
            shown = slice(None, None, 1 + len(rows) // 2000)
            sizes.scatter(width[shown], height[shown], s=5, alpha=0.4)
            contrasts.hist(contrast[~np.isnan(contrast)], np.arange(0, 130, 5), histtype='step', density=True)
        counts.set(title='Words')
        lengths.set(title='Word length', xlabel='code points', ylabel='share')
        sizes.set(title='Resolution', xlabel='width in pixels', ylabel='height in pixels')
        contrasts.set(title='Global contrast', xlabel='standard deviation of the grey levels', ylabel='density')
        figure.savefig(path)
