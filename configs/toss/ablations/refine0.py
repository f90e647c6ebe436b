_base_ = ['guided.py']

model = dict(decoder=dict(refine_stages=0))
