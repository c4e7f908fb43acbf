"""A change elsewhere can move a partition's interrupt latency, and `diff` then says so."""

from tool.diff.systems import FILES, compared, edited


def test_a_listener_at_the_other_end_moves_the_senders_latency_in_calls(tmp_path):
    listening = edited(FILES, ('partition="cam" port="in"', 'partition="cam" port="in" interrupt="true"'))
    changes = {each["name"]: each["changes"] for each in compared(tmp_path, FILES, listening)["partitions"]}

    def subjects(name):
        return {each["subject"] for each in changes[name] if each["subject"].startswith("interrupt latency")}

    assert subjects("nav") == {"interrupt latency of vCPU 0: in calls"}
    assert subjects("cam") == {"interrupt latency of vCPU 0: what a message or a doorbell adds"}
    assert changes["log"] == []
