_base_ = ['../_base_/toss_paper.py', '../_base_/benchmarks/icdar2015.py']

model = dict(data_preprocessor=dict(short_side=1280))
