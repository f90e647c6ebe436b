from indic_parseq.evaluation.metric import RecognitionRateMetric

__all__ = ['RecognitionRateMetric']
