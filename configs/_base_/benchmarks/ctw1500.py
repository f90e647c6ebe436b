_base_ = ['benchmark.py']
benchmark_root = '{{$DATA:data}}/ctw1500'

test_dataloader = dict(dataset=dict(data_root=benchmark_root))
rules = dict(lexicon_root=f'{benchmark_root}/lexicons', lexicons=dict(full='full.txt'))
test_evaluator = [dict(rules, type='SpottingPointMetric'), dict(rules, type='SpottingPolygonMetric')]
