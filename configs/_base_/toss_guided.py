# The alignment-guided spotter at the size of the bundled model.
model = dict(
    type='TOSS',
    dictionary=dict(type='Alphabet', parts=['digits', 'lower', 'upper', 'punctuation']),
    max_length=24,
    width=192,
    data_preprocessor=dict(type='PyramidDataPreprocessor', short_side=768, long_side=1280, max_zoom=2, levels=4),
    backbone=dict(type='TopDownResNet', depth=18, pretrained='timm/resnet18.a1_in1k'),
    queries=dict(type='HeatMapQueries'),
    decoder=dict(type='AnchoredCoarseToFineDecoder', refine_stages=1),
    reader=dict(type='CentreLineReader'),
    postprocessor=dict(type='TOSSPostprocessor', threshold=0.3),
    module_loss=dict(type='AlignedModuleLoss'),
)
