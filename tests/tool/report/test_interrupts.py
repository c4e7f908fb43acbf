"""What the report says of interrupt latency. tests/system/latency holds the kernel to it."""

import pytest
from support import ROOT, element, on, partition, plan, system, write_system

from partita.analysis.interrupts import interrupt_latencies
from partita.analysis.supply import regimes_of
from partita.layout.costs import DECODING_INSTRUCTIONS, SPLIT_UPDATE_INSTRUCTIONS, STEP_INSTRUCTIONS
from partita.pipeline import read_and_check
from partita.resolve import resolve
from tool.report.pages import page_of, rows, text

SLOTS = {"a": 1000, "b": 3000}
FIGURES = "in_calls", "printing", "anything", "wake_up"


def latency_of(folder, *elements, slots=SLOTS, **attributes):
    resolved = resolve(read_and_check(write_system(folder, system(*elements, slots=slots, **attributes)))[0])
    return next(each for each in interrupt_latencies(resolved, regimes_of(resolved)) if each.vcpu == ("a", 0))


def sampling(*destinations):
    ends = (element("Destination", partition="b", port=f"in{n}", **each) for n, each in enumerate(destinations))
    return element("SamplingChannel", '<Source partition="a"/>', *ends, name="s", maxMessageSize="64KiB")


def test_page_and_contract_give_each_figure_with_its_assumptions(tmp_path):
    found = latency_of(tmp_path, partition("a"), partition("b"))
    page = page_of(tmp_path / "system.xml", tmp_path)

    microseconds = [f"{getattr(found, each) * 16 / 1000:g}us" for each in FIGURES]
    (row,) = (each for each in rows(page, "interrupts") if each[0] == "a")
    assert row[1:5] == microseconds
    assert float(row[5].removesuffix("ms")) == pytest.approx(max(found.any_instant.values()) * 16e-6, abs=1e-4)
    assert row[6] == ""
    assert "set back three times" in text(page.get_element_by_id("interrupts"))
    assert f"at most {microseconds[0]} in calls" in text(page.get_element_by_id("contract-a"))


def test_manual_has_the_figures_of_a_plain_partition(tmp_path):
    found = latency_of(tmp_path, partition("a"), partition("b"))
    lines = (ROOT / "docs/interrupt-latency.md").read_text().splitlines()
    table = [line.split(" | ")[-1].split()[0] for line in lines if line.startswith("| ")][1:5]
    assert table == [f"{getattr(found, each):,}" for each in FIGURES]


@pytest.mark.parametrize(
    ("own", "others", "moved"),
    [
        ({}, sampling({}), set()),
        ({}, sampling({"interrupt": "true"}), {"in_calls"}),
        ({}, sampling(*[{}] * 60), {"in_calls", "printing", "anything"}),
        ({}, '<Doorbell name="d" from="a" to="b"/>', {"in_calls"}),
        ({}, '<Doorbell name="d" from="a" to="b" minInterval="1ms"/>', set(FIGURES)),
        ({}, '<Doorbell name="d" from="b" to="a" minInterval="1ms"/>', set()),
        ({}, on("deadline-miss", "warm-restart"), set()),
        ({}, on("application-error", "ignore"), {"anything"}),
        ({}, "<FlowPolicy/>", {"printing", "anything"}),
        ({}, '<Trace bufferSize="4KiB"/>', set(FIGURES)),
        ({"watchdog": "1s"}, "", set(FIGURES)),
        ({"console": "interactive"}, "", set(FIGURES)),
    ],
)
def test_partition_pays_only_for_what_it_has(tmp_path, own, others, moved):
    plain = latency_of(tmp_path, partition("a"), partition("b"), profile="development")
    found = latency_of(tmp_path, partition("a", **own), partition("b"), others, profile="development")
    assert {each for each in FIGURES if getattr(found, each) != getattr(plain, each)} == moved
    assert all(getattr(found, each) > getattr(plain, each) for each in moved)


def test_a_larger_profile_adds_only_decoding_and_the_steps_of_its_updates(tmp_path):
    small, large = (
        latency_of(tmp_path, partition("a"), partition("b"), profile=each) for each in ("minimal", "development")
    )
    added = {each: getattr(large, each) - getattr(small, each) for each in FIGURES}
    decoding = DECODING_INSTRUCTIONS + 2 * STEP_INSTRUCTIONS
    assert added == dict.fromkeys(FIGURES, 0) | {"anything": decoding + 4 * SPLIT_UPDATE_INSTRUCTIONS}


def test_each_plan_that_gives_it_slots_has_a_figure_from_any_instant(tmp_path):
    plans = plan("p", SLOTS), plan("q", {"a": 1000, "b": 1000}), plan("r", {"b": 1000})
    found = latency_of(tmp_path, partition("a"), partition("b"), *plans, slots=None)
    assert found.any_instant.keys() == {"p", "q"}
    assert found.any_instant["p"] - found.any_instant["q"] == 2000 * 62.5


def test_vcpu_below_one_with_no_budget_has_no_wake_up(tmp_path):
    runs = '<Run partition="b" priority="2"/><Run partition="a" priority="1"/>'
    core = f'<Core id="0" scheduler="priority">{runs}</Core>'
    found = latency_of(tmp_path, partition("a"), partition("b"), core, slots=None)
    assert (found.wake_up, found.any_instant) == (None, {None: None})
    assert rows(page_of(tmp_path / "system.xml", tmp_path), "interrupts")[1][4:6] == ["no bound"] * 2


def test_throttled_notification_adds_its_interval(tmp_path):
    def added(interval):
        runs = '<Run partition="a" priority="2"/><Run partition="b" priority="1"/>'
        others = (
            partition("b"),
            '<Doorbell name="d" from="b" to="a"/>',
            element("Core", runs, id=0, scheduler="priority"),
        )
        return latency_of(tmp_path, partition("a", notificationInterval=interval), *others, slots=None).notification

    assert added("3ms") - added("1ms") == 2000 * 62.5
