# Tests what `toss spot` does by default.
_base_ = ['../_base_/toss_runtime.py', '../_base_/two_stage.py', '../_base_/benchmarks/icdar2013.py']
