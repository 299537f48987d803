"""Both adapters record a session as one file, which replays exactly."""

import threading

import pytest
from integrations.cued import ASKING, BLIP, ScriptedCall, rig_of

from benchmarks.framework_calls import simulated
from kikite.calls.call_file import CallFile
from kikite.calls.rerun import rerun


@pytest.mark.parametrize("framework", simulated.FRAMEWORKS)
def test_a_session_is_one_whole_file(framework, tmp_path):
    call = ScriptedCall(*ASKING, (3.6, BLIP), (4.0, "うん"), record=tmp_path)
    rig_of(framework).play(call)
    for thread in threading.enumerate():
        if thread.name == "kikite-recording":
            thread.join(60)
    (path,) = tmp_path.iterdir()
    replayed = rerun(CallFile.open(path), call.options.model)
    assert [event.kind for event in call.events] == ["take_turn", "user_backchannel"]
    assert (replayed.events, replayed.lost) == (call.events, None)
