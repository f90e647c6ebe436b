from toss.evaluation.metrics import SpottingPointMetric, SpottingPolygonMetric, TranscriptionMetric

__all__ = ['SpottingPointMetric', 'SpottingPolygonMetric', 'TranscriptionMetric']
