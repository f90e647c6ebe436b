_base_ = ['benchmark.py']
benchmark_root = '{{$DATA:data}}/icdar2015'

test_dataloader = dict(dataset=dict(data_root=benchmark_root))
rules = dict(
    lexicon_root=f'{benchmark_root}/lexicons',
    lexicons=dict(strong='strong/voc_{stem}.txt', weak='weak.txt', generic='generic.txt'),
)
test_evaluator = [dict(rules, type='SpottingPointMetric'), dict(rules, type='SpottingPolygonMetric')]
