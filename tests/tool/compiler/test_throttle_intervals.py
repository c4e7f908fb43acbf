"""Which notifications are throttled, and the interval that a listener's time gives."""

import pytest
from support import partition, system

from partita import pipeline

BELL = '<Doorbell name="bell" from="a" to="b"/>'
PORT = """<SamplingChannel name="{}" maxMessageSize="8B">
    <Source partition="a"/><Destination partition="b" interrupt="true"/></SamplingChannel>"""
SENDER = '<Core id="1" scheduler="dedicated"><Run partition="a"/></Core>'
ONE_LINE, TWO_LINES = 20 * 1500, 20 * 2000  # In ticks, which are instructions on qemu-virt.
CHOICES = 20 * 4 * 1020


def slots(*lengths, name="p"):
    own = "".join(f'<Slot partition="b" duration="{length}"/>' for length in lengths)
    return f'<Plan name="{name}" majorFrame="16ms">{own}</Plan>'


def core(scheduler, terms=""):
    return f'<Core id="0" scheduler="{scheduler}"><Run partition="b" {terms}/></Core>'


def examined(tmp_path, *elements, **terms):
    file = tmp_path / "system.xml"
    file.write_text(system(partition("a"), partition("b", **terms), *elements))
    return pipeline.examine(file, strict=False)


@pytest.mark.parametrize(
    ("elements", "ticks"),
    [
        # A switch takes 6.4 us, which leaves 30,000 ticks, 100,000 and 10,000.
        ((BELL, slots("486.4us")), ONE_LINE),
        ((BELL, slots("1606.4us")), 33_334),
        ((BELL, slots("166.4us")), ONE_LINE * 100),
        ((BELL, slots("166.4us", "166.4us")), ONE_LINE * 50),
        ((BELL, core("dedicated")), ONE_LINE + CHOICES),
        ((PORT.format("x"), PORT.format("y"), core("dedicated")), ONE_LINE + CHOICES),
        ((PORT.format("x"), BELL, core("dedicated")), TWO_LINES + CHOICES),
        ((BELL, core("deadline", 'budget="1ms" period="8ms"')), 8 * (ONE_LINE + CHOICES)),
        ((BELL.replace("/>", ' minInterval="1us"/>'), core("dedicated")), 0),
        ((BELL.replace('"a"', '"b"'), core("dedicated")), 0),
    ],
)
def test_interval_follows_the_listeners_time_and_lines(tmp_path, elements, ticks):
    resolved, _ = examined(tmp_path, SENDER, *elements)
    assert [each.vcpus[0].throttle_ticks for each in resolved.partitions] == [0, ticks]


def test_stated_interval_with_nothing_to_throttle_draws_a_warning(tmp_path):
    one_core = slots("1ms").replace("</Plan>", '<Slot partition="a" duration="1ms"/></Plan>')
    _, found = examined(tmp_path, BELL, PORT.format("x"), one_core, notificationInterval="1ms")
    assert [each.rule for each in found] == ["unused-notification-interval"]


def test_stated_interval_is_taken(tmp_path):
    resolved, found = examined(tmp_path, BELL, SENDER, slots("1ms"), notificationInterval="16us")
    assert (resolved.partitions[1].vcpus[0].throttle_ticks, list(found)) == (1000, [])
