_base_ = ['../_base_/toss_paper.py', '../_base_/benchmarks/ctw1500.py']

# The labels are whole lines, so they have spaces and are long.
model = dict(
    data_preprocessor=dict(short_side=960),
    max_length=100,
    dictionary=dict(parts=['digits', 'lower', 'upper', 'punctuation', 'space']),
)

# The paper does not say where line labels enter its training. Here they join the hard stage.
stages = _base_.train_dataloader.dataset.stages
stages[2].dataset.datasets.append(dict(stages[2].dataset.datasets[0], data_root=_base_.benchmark_root))
