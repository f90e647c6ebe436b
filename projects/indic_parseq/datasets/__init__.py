from indic_parseq.datasets.synthetic import SyntheticWordDataset
from indic_parseq.datasets.transforms import JitterCrop, PackWordInputs, WobbleCrop
from indic_parseq.datasets.words import WordDataset

__all__ = ['JitterCrop', 'PackWordInputs', 'SyntheticWordDataset', 'WobbleCrop', 'WordDataset']
