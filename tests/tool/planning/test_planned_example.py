"""examples/planned is what `partita plan` writes, and when it runs, its needs are met."""

import json
import shutil
from collections import defaultdict
from itertools import pairwise, product

import pytest
from support import EXAMPLES, partita

from tool.planning.plans import run_plan

EXAMPLE = EXAMPLES / "planned"
FRAMES = 3
"""The whole ones before the example halts."""
STEER_SLOWDOWN = 0.13


def test_the_example_is_what_plan_writes(tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "planned")
    assert run_plan(folder / "needs.xml", folder / "again.xml").text == (EXAMPLE / "system.xml").read_text()


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    """For each partition, the start and the end of each slot in the trace, in microseconds."""
    folder = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("traced") / "planned")
    needs = folder / "needs.xml"
    # QEMU's cores share one clock, so at a common edge one switchTime must hold the work of both.
    text = needs.read_text().replace("<System ", '<System switchTime="28us" ')
    needs.write_text(text.replace("</System>", '<Trace bufferSize="64KiB"/></System>'))
    done = run_plan(needs, needs)
    assert done.cores() == {0, 1}
    traced = partita("trace", needs, "-o", folder / "trace.json", "--timeout", "60")
    assert traced.returncode == 0, traced.stdout + traced.stderr
    events = json.loads((folder / "trace.json").read_text())["traceEvents"]
    cores = {each["pid"] for each in events if each["ph"] == "M" and each["args"]["name"].startswith("core ")}
    spans = defaultdict(list)
    for each in events:
        if each["pid"] in cores and each.get("cat") == "slot":
            spans[each["name"]].append((each["ts"], each["ts"] + each["dur"]))
    return {name: sorted(own) for name, own in spans.items()}


def shared(spans, others):
    return sum(max(0, min(one[1], other[1]) - max(one[0], other[0])) for one, other in product(spans, others))


def jobs(spans, period, offset=0, deadline=None):
    """The parts of the spans within each window."""
    for opens in range(offset, FRAMES * 20_000, period):
        closes = opens + (deadline or period)
        yield [(max(start, opens), min(end, closes)) for start, end in spans if start < closes and end > opens]


@pytest.mark.parametrize(
    ("partition", "budget", "window"),
    [
        ("sense", 2000, {"period": 10_000, "deadline": 4000}),
        ("steer", 3000, {"period": 10_000}),
        ("vision", 14_000, {"period": 20_000, "offset": 1000, "deadline": 18_000}),
        ("log", 2000, {"period": 20_000}),
    ],
)
def test_every_window_got_its_budget(ran, partition, budget, window):
    given = [sum(end - start for start, end in job) for job in jobs(ran[partition], **window)]
    assert min(given) >= budget, given


def test_the_slowed_partition_got_its_margin_beside_the_other_core(ran):
    others = [span for name, spans in ran.items() if name != "steer" for span in spans]
    assert shared(ran["steer"], others) > 1000
    for job in jobs(ran["steer"], 10_000):
        lost = shared(job, others) * STEER_SLOWDOWN / (1 + STEER_SLOWDOWN)
        assert sum(end - start for start, end in job) - lost >= 3000


def test_order_latency_jitter_and_exclusion_held(ran):
    sensed, steered = (list(jobs(ran[name], 10_000)) for name in ("sense", "steer"))
    for sense, steer in zip(sensed, steered, strict=True):
        assert sense[-1][1] <= steer[0][0]
        assert steer[-1][1] - sense[0][0] <= 6000
    for earlier, later in pairwise(sensed):
        assert later[0][0] - earlier[0][0] == pytest.approx(10_000, abs=1)  # The tolerance of `partita trace`
    assert shared(ran["sense"], ran["log"]) == 0
