# The bundled spotter's regions, read again by the bundled PARSeq. The checkpoint to test is the spotter's.
_base_ = ['toss_guided.py']

spotter = dict(_base_.model)
model = dict(
    _delete_=True, type='TwoStageSpotter', spotter=spotter, recognizer=dict(type='PARSeqModelFile', language='english')
)
