_base_ = ['benchmark.py']
benchmark_root = '{{$DATA:data}}/totaltext'

test_dataloader = dict(dataset=dict(data_root=benchmark_root))
# Published Total-Text figures use the word-spotting rule.
rules = dict(lexicon_root=f'{benchmark_root}/lexicons', lexicons=dict(full='full.txt'), word_spotting=True)
test_evaluator = [dict(rules, type='SpottingPointMetric'), dict(rules, type='SpottingPolygonMetric')]
