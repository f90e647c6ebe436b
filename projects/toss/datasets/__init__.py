from toss.datasets.curriculum import CircularCurriculumDataset
from toss.datasets.synthetic import SyntheticPageDataset
from toss.datasets.transcriptions import TranscriptionDataset
from toss.datasets.transforms import FitWholeImage, PackTranscriptions

__all__ = [
    'CircularCurriculumDataset',
    'FitWholeImage',
    'PackTranscriptions',
    'SyntheticPageDataset',
    'TranscriptionDataset',
]
