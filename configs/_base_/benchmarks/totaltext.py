_base_ = ['../toss_evaluation.py']
benchmark_root = '{{$DATA:data}}/totaltext'

# The benchmark has no validation split, and its test split must not choose a model.
val_cfg = val_dataloader = val_evaluator = None
test_dataloader = dict(
    dataset=dict(
        type='OCRDataset',
        data_root=benchmark_root,
        ann_file='test.json',
        test_mode=True,
        pipeline=_base_.benchmark_pipeline,
    )
)
lexicons = dict(full='full.txt')
# Published Total-Text figures use the word-spotting rule.
test_evaluator = [
    dict(type='SpottingPointMetric', word_spotting=True),
    dict(type='SpottingPolygonMetric', word_spotting=True),
]
for kind, file in lexicons.items():
    for metric in test_evaluator[:2]:
        test_evaluator.append(
            dict(metric, lexicon=f'{benchmark_root}/lexicons/{file}', lexicon_kind=kind, optional=True)
        )
del kind, file, metric
