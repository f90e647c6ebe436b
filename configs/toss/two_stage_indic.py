# What `toss spot --indic` does, tested on the photos that `toss convert` wrote to the folder that PHOTOS names.
_base_ = ['../_base_/toss_runtime.py', '../_base_/two_stage.py', '../_base_/benchmarks/benchmark.py']

model = dict(spotter=dict(dictionary=dict(type='SyllableAlphabet')), recognizer=dict(language=None), indic=True)
test_dataloader = dict(dataset=dict(data_root='{{$PHOTOS:data/my_photos}}'))
