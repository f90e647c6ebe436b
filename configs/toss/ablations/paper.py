# The paper's queries, decoder, reader and loss, on the same backbone and images.
_base_ = ['guided.py']

model = dict(
    queries=dict(_delete_=True, type='LearnedQueries', count=8),
    decoder=dict(_delete_=True, type='CoarseToFineDecoder', heads=6, coarse_layers=2, refine_layers=1, max_tokens=64),
    reader=dict(_delete_=True, type='QueryReader', hidden=64),
    module_loss=dict(_delete_=True, type='TextMatchingModuleLoss'),
    postprocessor=dict(threshold=0.5),
)
