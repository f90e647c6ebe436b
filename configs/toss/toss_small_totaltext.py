# Tests the bundled model, or any other of its size.
_base_ = ['../_base_/toss_runtime.py', '../_base_/toss_guided.py', '../_base_/benchmarks/totaltext.py']
