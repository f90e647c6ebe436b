# The paper's table 1.
_base_ = ['toss_r50_totaltext.py']

model = dict(decoder=dict(refine_stages=0))
