"""Asking for a plan, the moment at which it begins, OnEntry, and when the system has nothing left to run."""

from fractions import Fraction
from math import ceil

import pytest
from support import bare, grant, on, plan, program, system

from partita.layout.costs import ALARM_INSTRUCTIONS

DENIED, ADDRESS = -3, -8
POWER_ON, COLD, WARM = range(3)
TICKS_PER_MICROSECOND = Fraction(125, 2)


@pytest.fixture(scope="module")
def requests(run_once):
    asker = program(r"""
        print("unknown=%ld prefix=%ld empty=%ld\n", switch_plan("none"), switch_plan("sec"), switch_plan(""));
        print("unlisted=%ld unlisted_first=%ld\n", switch_plan("secret"), switch_plan("start"));
        print("too_long=%ld\n", switch_plan("a_plan_with_the_longest_name__31x"));
        print("outside=%ld device=%ld\n", switch_plan((char *)0x50000000), switch_plan((char *)PART_CONSOLE_ADDRESS));
        next_slot(); print("after refusals: %s\n", plan_name());
        print("granted=%ld\n", switch_plan("third")); switch_plan("second"); print("at once: %s\n", plan_name());
        next_slot(); print("after two: %s\n", plan_name());
        switch_plan("third"); switch_plan("second");
        next_slot(); print("after taking it back: %s\n", plan_name());
        switch_plan("a_plan_with_the_longest_name__31"); switch_plan("secret");
        next_slot(); print("after one and a refusal: %s\n", plan_name());
    """)
    other = program(r"""print("listed=%ld outside=%ld\n", switch_plan("second"), switch_plan((char *)8));""")
    names = "start", "second", "third", "a_plan_with_the_longest_name__31", "secret"
    xml = system(
        bare("a", grant("switch-plan", plans=" ".join(names[1:4]))),
        bare("b", on("application-error", "switch-plan", plan="secret")),
        *(plan(name, {"a": 2000, "b": 1000}) for name in names),
    )
    return run_once(xml, guests={"a.elf": asker, "b.elf": other})


def test_only_a_plan_that_the_grant_lists_can_be_asked_for(requests):
    refused = dict.fromkeys(["unknown", "prefix", "empty", "unlisted", "unlisted_first", "too_long"], DENIED)
    assert requests.values("a") == refused | {"outside": ADDRESS, "device": ADDRESS, "granted": 0}
    assert requests.values("b") == {"listed": DENIED, "outside": DENIED}


def test_last_granted_request_stands_and_waits_for_the_end_of_the_frame(requests):
    assert [line for line in requests.of("a") if ": " in line] == [
        "after refusals: start",
        "at once: start",
        "after two: second",
        "after taking it back: second",
        "after one and a refusal: a_plan_with_the_longest_name__31",
    ]


@pytest.mark.parametrize("frames", [("1000", "1600"), ("1000.003", "1333.333")], ids=["whole-ticks", "fractional"])
def test_new_plan_begins_on_the_tick_at_which_the_frame_ends(run, frames):
    script = "xxxxyyyyyxyxxyyy"
    code = program(rf"""
        static uint64_t starts[{len(script)}];
        for (unsigned frame = 1; frame < {len(script)}; frame++) {{
            switch_plan("{script}"[frame] == 'x' ? "x" : "y");
            starts[frame] = next_slot();
        }}
        for (unsigned frame = 1; frame < {len(script)}; frame++)
            print("%lu\n", starts[frame]);
        halt_system(0);
    """)
    xml = system(
        bare("a", grant("switch-plan", plans="x y"), grant("halt-system")),
        bare("b"),
        plan("x", {"a": 400, "b": 600}, frame=frames[0]),
        plan("y", {"b": 808, "a": 400}, frame=frames[1]),
        switchTime="40us",
    )
    length = {name: Fraction(frame) * TICKS_PER_MICROSECOND for name, frame in zip("xy", frames, strict=True)}
    expected, origin, count = [], 0, 0
    for previous, current in zip(script, script[1:], strict=False):  # noqa: RUF007
        count += 1
        start = origin + ceil(count * length[previous])
        if current != previous:
            origin, count = start, 0
        expected.append(start + {"x": 40, "y": 848}[current] * TICKS_PER_MICROSECOND)
    assert [int(line) for line in run(xml, guests={"a.elf": code, "b.elf": program("for (;;);")}).of("a")] == expected


SCRIPT = "AABBCAA"
# Each has time in these plans and takes these OnEntry actions. It then runs in these frames, and starts in these,
# with this reason and this count of the lives that its RAM has seen.
SUBJECTS = {
    "untouched": ("ABC", {}, "0123456", [(0, POWER_ON, 1)]),
    "warm": ("ABC", {"B": "warm-restart"}, "0123456", [(0, POWER_ON, 1), (2, WARM, 2)]),
    "cold": ("ABC", {"B": "cold-restart"}, "0123456", [(0, POWER_ON, 1), (2, COLD, 1)]),
    "stopped_and_revived": ("ABC", {"B": "halt", "A": "cold-restart"}, "0156", [(0, POWER_ON, 1), (5, COLD, 1)]),
    "not_halted_at_boot": ("ABC", {"A": "halt"}, "01234", [(0, POWER_ON, 1)]),
    "frozen": ("A", {}, "0156", [(0, POWER_ON, 1)]),
    "restarted_while_frozen": ("A", {"B": "warm-restart"}, "0156", [(0, POWER_ON, 1), (5, WARM, 2)]),
    "restarted_then_halted": ("A", {"B": "warm-restart", "C": "halt"}, "01", [(0, POWER_ON, 1)]),
    "halted_then_restarted": ("A", {"B": "halt", "C": "warm-restart"}, "0156", [(0, POWER_ON, 1), (5, WARM, 2)]),
    "cold_then_warm": ("A", {"B": "cold-restart", "C": "warm-restart"}, "0156", [(0, POWER_ON, 1), (5, COLD, 1)]),
    "restarted_before_its_first_slot": ("C", {"B": "warm-restart"}, "4", [(4, WARM, 1)]),
    "quitter": ("ABC", {"C": "warm-restart"}, "04", [(0, POWER_ON, 1), (4, WARM, 2)]),
}


@pytest.fixture(scope="module")
def entries(run_once):
    driver = program(rf"""
        for (const char *name = "{SCRIPT[1:]}"; *name; name++, next_slot())
            switch_plan((char[]){{*name, 0}});
        halt_system(0);
    """)
    subject = program(r"""
        static unsigned lives;
        print("start %lu %u %u\n", now() / (20 * TICKS_PER_MS), identity()->start_reason, ++lives);
        do
            print("%lu\n", now() / (20 * TICKS_PER_MS));
        while (identity()->name[0] != 'q' && next_slot());
    """)
    plans = [
        plan(
            letter,
            {name: 1000 for name, (plans, *_) in SUBJECTS.items() if letter in plans} | {"driver": 1000},
            frame=20_000,
            entry={name: actions[letter] for name, (_, actions, *_) in SUBJECTS.items() if letter in actions},
        )
        for letter in "ABC"
    ]
    partitions = [bare(name, file="subject.elf") for name in SUBJECTS]
    xml = system(bare("driver", grant("switch-plan", plans="A B C"), grant("halt-system")), *partitions, *plans)
    return run_once(xml, guests={"driver.elf": driver, "subject.elf": subject})


@pytest.mark.parametrize("name", SUBJECTS)
def test_on_entry_acts_once_for_each_change_to_its_plan(entries, name):
    *_, frames, starts = SUBJECTS[name]
    lines = entries.of(name)
    assert "".join(line for line in lines if line.isdigit()) == frames
    assert [tuple(map(int, line.split()[1:])) for line in lines if line.startswith("start")] == starts


@pytest.mark.parametrize(
    ("asks", "entry", "lines"),
    [
        (False, {}, ["[a] ran"]),
        (True, {}, ["[a] ran", "[b] ran"]),
        (True, {"b": "halt"}, ["[a] ran"]),
        (True, {"b": "halt", "a": "cold-restart"}, ["[a] ran", "[a] ran"]),
    ],
    ids=["other-plan-not-asked-for", "pending-plan", "pending-plan-halts-the-rest", "pending-plan-revives"],
)
def test_system_powers_off_when_nothing_is_left_under_the_current_or_pending_plan(run, asks, entry, lines):
    code = program(r'print("ran\n");' + 'switch_plan("next");' * asks)
    xml = system(
        bare("a", grant("switch-plan", plans="next")),
        bare("b", file="a.elf"),
        plan("first", {"a": 1000}, frame=3000),
        plan("next", {"b": 1000, "a": 1000}, entry=entry),
    )
    assert run(xml, guests={"a.elf": code}, seconds=20).lines == [*lines, "[partita] halt: status 0"]


def test_health_actions_change_plan_at_the_end_of_the_frame(run):
    """One partition fails in each frame, each under another form of rule."""
    rules = {
        "a": on("application-error", "switch-plan", plan="p1"),
        "b": on("application-error", "ignore", plan="p2"),
        "c": on("application-error", "warm-restart", plan="p3"),
        "d": on("application-error", "ignore", limit=1, then="switch-plan", plan="p4"),
        "e": on("application-error", "ignore", limit=1, then="halt", plan="p5"),
    }
    failing = program(r"""
        unsigned number = identity()->name[0] - 'a';
        if (identity()->restart_count > 0) { print("restarted\n"); return 0; }
        if (number >= 3) raise_error(0, NULL);
        skip_slots(number);
        raise_error(1, NULL);
        print("went on\n");
    """)
    watcher = program(r'for (int frame = 0; frame < 6; frame++, next_slot()) print("%s\n", plan_name());')
    xml = system(
        *(bare(name, rule, file="failing.elf") for name, rule in rules.items()),
        bare("watcher"),
        *(plan(f"p{number}", dict.fromkeys([*rules, "watcher"], 1000)) for number in range(6)),
    )
    result = run(xml, guests={"failing.elf": failing, "watcher.elf": watcher})
    assert result.of("watcher") == [f"p{number}" for number in range(6)]
    assert {name: [(line.action, line.details.get("plan")) for line in result.health(name)] for name in rules} == {
        "a": [("switch-plan", "p1")],
        "b": [("ignore", "p2")],
        "c": [("warm-restart", "p3")],
        "d": [("ignore", None), ("switch-plan", "p4")],
        "e": [("ignore", None), ("halt", "p5")],
    }
    assert [result.of(name) for name in rules] == [[], ["went on"], ["restarted"], [], []]
    assert result.status == 1


def test_watchdog_stands_still_while_its_partition_has_no_time(run):
    sleeper = program(r"""
        static struct part_health_entry entry;
        uint64_t kicked = now();
        call(PART_CALL_KICK_WATCHDOG, 0, 0, NULL);
        switch_plan("away");
        next_slot();
        switch_plan("away");
        while (health_read(0, 0, &entry) != 0);
        print("event=%u ticks=%lu\n", entry.event, entry.time - kicked);
    """)
    stand_in = program('for (;;) { skip_slots(4); switch_plan("home"); next_slot(); }')
    rights = grant("switch-plan", plans="away"), grant("read-health-log")
    xml = system(
        bare("a", *rights, on("deadline-miss", "ignore"), watchdog="3500us"),
        bare("b", grant("switch-plan", plans="home")),
        plan("home", {"a": 1000}),
        plan("away", {"b": 2000}),
    )
    result = run(xml, guests={"a.elf": sleeper, "b.elf": stand_in})
    assert [line.event for line in result.health()] == ["deadline-miss"]
    assert 0 <= result.values("a")["ticks"] - (3500 + 2 * 10_000) * TICKS_PER_MICROSECOND < ALARM_INSTRUCTIONS
