"""One bring-up image, on machines that are right and wrong, and its log. tests/machines has the other faults."""

import math
import re
from fractions import Fraction

import pytest
from support import partition, system, write_system
from support.bringup import LAST_LINE, as_on_silicon, boot_bringup, build_bringup, failures, rewritten, small_board
from support.tool import partita

from partita import pipeline, resources
from partita.bringup.checks import CHECKS, board_id
from partita.bringup.description import describe
from partita.layout.costs import Bound, Counts
from partita.model.kernel_speed import PRICE_ATTRIBUTES, Prices
from partita.read.board import read_board

BOARD = small_board(2, ' instructionTime="16ns"', "")


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    return build_bringup(tmp_path_factory.mktemp("bringup"), BOARD)


@pytest.fixture(scope="module")
def good_run(image):
    return boot_bringup(image, cores=2)


@pytest.fixture(scope="module")
def log(good_run):
    return as_on_silicon(good_run.raw.decode())


@pytest.fixture
def record(tmp_path):
    """`record(log)` has the tool write the board file over itself, and gives the process and the file's new text."""

    def call(log, *options, board=BOARD):
        (tmp_path / "board.xml").write_bytes(board.encode())
        (tmp_path / "console.log").write_bytes(log.encode() if isinstance(log, str) else log)
        done = partita("bringup", "board.xml", "console.log", "-o", "board.xml", *options, cwd=tmp_path)
        return done, (tmp_path / "board.xml").read_bytes().decode()

    return call


def attribute(text, name="instructionTime"):
    return re.search(f'{name}="([^"]*)"', text)[1]


def taking(log, path, ticks, core=1):
    return rewritten(log, rf"(core={core} path={path} least=\d+ most=)\d+", rf"\g<1>{ticks}")


def assert_refused(outcome, words, board=BOARD):
    done, text = outcome
    assert (done.returncode, text) == (1, board)
    assert words in done.stderr


def test_a_right_machine_passes_every_check_and_ends_with_the_verdicts(good_run):
    *verdicts, last = good_run.of("bringup")[-len(CHECKS) - 1 :]
    assert [line.split() for line in verdicts] == [["passed", check] for check in CHECKS]
    assert last.startswith("end: no check failed")
    assert good_run.status == 0


def test_each_check_is_named_before_it_runs(good_run):
    steps = re.findall(r"(?m)^(checking|pass) (\S+)", "\n".join(good_run.of("bringup")))
    assert steps == [(step, check) for check in CHECKS for step in ("checking", "pass")]


@pytest.mark.parametrize(
    ("check", "words", "machine"),
    [
        ("entry", "started at EL1", {"machine": "virt,gic-version=3"}),
        ("cores", "no core with the affinity 0x1", {"cores": 1}),
        ("processor", "lacks the GICv3", {"board": "qemu-virt-gicv2"}),
        ("processor", "speculates", {"cpu": "cortex-a57"}),
        ("frequency", "is 24000000 Hz", {"cpu": "cortex-a53,cntfrq=24000000"}),
        ("memory", "no RAM at 0x410", {"memory": "16M"}),
    ],
)
def test_a_wrong_machine_fails_that_check_and_is_not_recorded(image, record, check, words, machine):
    run = boot_bringup(image, **{"cores": 2, "until": LAST_LINE} | machine)
    assert list(failures(run)) == [check]
    assert words in failures(run)[check]
    assert f"  FAILED   {check}" in run.of("bringup")
    outcome = record(run.raw)
    assert_refused(outcome, f"failed: {check}")
    assert re.search(f"(?m)^FAILED   {check}: .*{words}", outcome[0].stdout)


def test_an_emulators_times_are_shown_and_never_recorded(good_run, record, tmp_path):
    assert_refused(record(good_run.raw), "such as an emulator")
    shown = partita("bringup", "board.xml", "console.log", cwd=tmp_path)
    assert (shown.returncode, "such as an emulator" in shown.stderr) == (0, True)
    assert 16 <= int(attribute(shown.stdout).removesuffix("ns")) <= 32


def test_a_measurement_changes_two_attributes_and_ends_the_warning(log, record, tmp_path):
    board = BOARD.replace("\n", "\r\n")
    hardware = "rev \"B\" <3> & 'co' µ"
    done, text = record(taking(log, "switch", 2499), "--hardware", hardware, board=board)
    assert done.returncode == 0, done.stderr
    assert re.sub(r' instructionTime="150ns" measuredOn="[^"]*"', "", text) == board
    xml = system(partition("a"), slots={"a": 5000}, board="board.xml")
    resolved, warnings = pipeline.examine(write_system(tmp_path, xml))
    assert (resolved.board.instruction_time_basis, warnings) == ("measured", ())
    assert resolved.board.measured_on.startswith(f"{hardware}: ")
    assert "100.0ns (switch, core 1), and the margin is 50%" in resolved.board.measured_on
    assert record(taking(log, "switch", 2499), "--hardware", hardware, board=text)[1] == text


@pytest.mark.parametrize(
    ("path", "ticks", "bound"), [("piece", 1, 150), ("trap-and-switch", 1, 400), ("restart", 1 + 75, 1600)]
)
@pytest.mark.parametrize("margin", [0, 130])
def test_the_slowest_path_decides(log, record, path, ticks, bound, margin):
    text = record(taking(log, path, 3000), "--margin", f"{margin}%")[1]
    assert attribute(text) == f"{math.ceil(Fraction((3000 + ticks) * 16 * (100 + margin), bound * 100))}ns"


def costing(log, core=1, **ticks):
    """Each of these took so many ticks more than the loop without it, in a loop of 16."""
    for kind, more in ticks.items():
        without = 0 if kind == "instruction" else 50
        line = f"core={0 if kind == 'device' else core} of={kind.replace('_', '-')}"
        log = rewritten(log, f"{line} .*", f"{line} count=16 with={without + more} without={without}")
    return log


def prices(text):
    return {name: attribute(text, name) for name in PRICE_ATTRIBUTES.values() if name in text}


def test_in_the_emulator_nothing_costs_more_than_its_instruction(good_run, log, record):
    loops = re.findall(r"price: core=(\d) of=(\S+) count=(\d+) with=(\d+) without=(\d+)", good_run.raw.decode())
    assert len(loops) == 9
    for _, kind, count, ticks_with, ticks_without in loops:
        if kind == "instruction":
            assert int(count) <= int(ticks_with) <= int(count) + 16
        else:
            assert int(count) < int(ticks_with) == int(ticks_without)
    assert prices(record(log)[1]) == {}


def test_each_price_is_the_worst_of_any_core_and_boot_with_the_margin(log, record):
    first = costing(costing(log, cache_line=300, barrier=20, device=101), core=0, cache_line=100, barrier=90)
    done, text = record(first + costing(log, memory_access=3, device=7) + log)
    assert done.returncode == 0, done.stderr
    expected = {
        "memoryAccessTime": "5ns",
        "cacheLineTime": "450ns",
        "deviceAccessTime": "152ns",
        "barrierTime": "135ns",
    }
    assert prices(text) == prices(done.stdout) == expected


@pytest.mark.parametrize(("ticks", "written"), [(-5, {}), (1, {}), (2, {"barrierTime": "3ns"})])
def test_a_difference_that_the_counter_cannot_show_is_no_price(log, record, ticks, written):
    assert prices(record(costing(log, barrier=ticks))[1]) == written


@pytest.mark.parametrize(
    ("ticks", "instruction_time"), [(9999, "190ns"), (1999, "20ns")], ids=["what the prices leave", "the loop's"]
)
def test_with_prices_an_instruction_takes_what_they_leave_of_the_slowest_path(
    log, record, monkeypatch, ticks, instruction_time
):
    counts = Counts(instructions=400, memory_accesses=200, cache_lines=80, device_accesses=3, barriers=5)
    monkeypatch.setattr("partita.bringup.speed.SHIPPED", dict.fromkeys(Bound, counts))
    log = costing(log, memory_access=5, cache_line=1000, device=500, barrier=300, instruction=20)
    assert attribute(record(taking(log, "switch", ticks), "--margin", "0%")[1]) == instruction_time


def test_old_prices_are_replaced_or_removed_and_the_image_has_none(log, record, tmp_path):
    old = ' instructionTime="9ns"\n  cacheLineTime = \'1us\' barrierTime="2us" deviceAccessTime="3us">'
    board = BOARD.replace('62.5MHz">', f'62.5MHz"{old}')
    text = record(costing(log, barrier=10), board=board)[1]
    assert re.search(r'62.5MHz" instructionTime="\w+" barrierTime="15ns" measuredOn="[^"]*">', text)
    (tmp_path / "image").mkdir()
    assert describe(read_board(tmp_path / "board.xml"), tmp_path / "image").board.prices == Prices()


def test_the_firmwares_time_is_recorded_and_not_counted_twice(log, record, tmp_path):
    board = BOARD.replace("<Cache ", '<Processor model="cortex-a72" workaroundTime="2us"/><Cache ')
    (tmp_path / "board.xml").write_text(board)
    log = rewritten(log, r"id=\w+", f"id={board_id(read_board(tmp_path / 'board.xml'))}")
    log = rewritten(log, r"path=entry least=\d+ most=\d+", "path=entry least=100 most=249")
    text = record(taking(log, "piece", 849), board=board)[1]
    assert (attribute(text), attribute(text, "workaroundTime")) == ("120ns", "6us")


def stamped(log, stamp):
    return "".join(stamp + line for line in log.splitlines(keepends=True))


U_BOOT = "\r\n\r\nU-Boot 2023.01\r\nHit any key to stop autoboot:  2 \b\b\b 0 \r\n\x1b7\x1b[r\x1b[999;999H=> booti\r\n"
CAPTURES = {
    "LF": lambda log: log.replace("\r\n", "\n"),
    "CR CR LF": lambda log: log.replace("\n", "\r\n"),
    "CR": lambda log: log.replace("\r\n", "\n").replace("\n", "\r"),
    "boot loader and line noise": lambda log: b"\xff\xfe\x00\x80" + (U_BOOT + log + U_BOOT).encode(),
    "minicom": lambda log: stamped(log, "[2026-03-01 10:00:00.123] "),
    "tio": lambda log: stamped(log, "\x1b[0m[10:00:00.123] \x1b[1;33m").replace("\r\n", "\x1b[K\r\n"),
    "UTF-16": lambda log: log.encode("utf-16"),
    "no last lines": lambda log: log[: log.index("[bringup]   passed")],
    "a reset in mid-line first": lambda log: log[: log.index("spinner")] + log.lstrip(),
    "cut short in a second boot": lambda log: log + U_BOOT + log[: len(log) // 2],
    "another board's boot first": lambda log: rewritten(log, r"id=\w+|(?<=most=)\d+", "id=0") + log,
    "damage that does not matter": lambda log: log.replace("checking gic", "checkinG gic"),
}


@pytest.mark.parametrize("capture", CAPTURES)
def test_a_log_reads_the_same_however_it_was_captured(log, record, capture):
    log = taking(log, "switch", 2499)
    done, text = record(CAPTURES[capture](log))
    assert done.returncode == 0, done.stderr
    assert attribute(text) == "150ns"


def test_the_worst_of_several_boots_counts(log, record):
    text = record(log + taking(log, "switch", 2499) + log)[1]
    assert attribute(text) == "150ns"
    assert "rounds: 3," in text


def failed(log):
    return rewritten(log, "pass spinner", "FAIL spinner: on core 0, no")


def until(log, text):
    return log[: log.index(text)]


BAD_LOGS = {
    "empty": (lambda _: "", "holds no boot"),
    "begun too late": (lambda log: log[log.index("[bringup] checking gic") :], "holds no boot"),
    "hung": (lambda log: until(log, "[bringup] pass memory"), "stops at the check memory"),
    "cut in the results": (lambda log: until(log, "core=1 path=clean"), "stops at the check timing"),
    "a digit changed": (lambda log: log.replace("most=", "most=1", 1), "this line is damaged"),
    "a line lost": (lambda log: re.sub(".*pass calls.*\n", "", log), "are missing"),
    "a price lost": (lambda log: re.sub(".*of=device.*\n", "", log), "are missing"),
    "a failure": (failed, "failed: spinner"),
    "a failure in an earlier boot": (lambda log: failed(log) + log, "failed: spinner"),
    "a failure whose line is lost": (
        lambda log: re.sub(".*FAIL .*\n", "", rewritten(failed(log), "end: .*", "end: 1 of the checks FAILED")) + log,
        "failed: timing",
    ),
    "halves of two boots": (
        lambda log: until(log, "[bringup] checking calls") + log[log.index("[bringup] checking gic") :],
        "stops at the check registers",
    ),
    "the kernel stopped": (
        lambda log: until(log, "[bringup] checking kernel") + "[partita] cannot start: no\r\n",
        "failed: kernel",
    ),
    "an emulator's boot too": (lambda log: rewritten(log, r"cold=\d+", "cold=21") + log, "such as an emulator"),
    "another release": (lambda log: rewritten(log, r"version=\S+", "version=0.0.1"), "Partita 0.0.1 built"),
}


@pytest.mark.parametrize("fault", BAD_LOGS)
def test_a_bad_log_is_refused_and_changes_nothing(log, record, fault):
    spoil, words = BAD_LOGS[fault]
    assert_refused(record(spoil(log)), words)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('name="qemu-virt"', 'name="other"', 'built for the board "qemu-virt"'),
        ('size="32MiB"', 'size="16MiB"', "has changed"),
        ('<Core affinity="1"/>', "", "has changed"),
        ("62.5MHz", "50MHz", "has changed"),
    ],
)
def test_a_log_of_another_board_file_is_refused(log, record, old, new, words):
    board = BOARD.replace(old, new, 1)
    assert_refused(record(log, board=board), words, board)


def test_a_change_of_devices_or_comments_keeps_the_log_good(log, record):
    board = BOARD.replace('name="rtc"', 'name="clock"').replace("<Memory", "<!-- soldered -->\n<Memory")
    assert record(log, board=board)[0].returncode == 0


def test_a_built_in_board_is_written_out_whole(log, tmp_path):
    board = read_board(resources.BOARDS / "kv260.xml")
    log = rewritten(log, r"id=\w+", f"id={board_id(board)}")
    further = "".join(re.findall(r".*(?:time|price): core=1.*\n", log))
    further = "".join(rewritten(further, "core=1", f"core={core}") for core in (2, 3))
    (tmp_path / "console.log").write_text(log.replace("[bringup] pass timing", f"{further}[bringup] pass timing"))
    assert partita("bringup", "kv260", "console.log", "-o", "mine.xml", cwd=tmp_path).returncode == 0
    written = read_board(tmp_path / "mine.xml")
    assert (written.instruction_time_basis, written.xml_files) == ("measured", (tmp_path / "mine.xml",))
    assert written.devices == board.devices


def test_neither_the_log_nor_a_built_in_board_is_written_over(log, record, tmp_path):
    record(log)
    for output in (tmp_path / "console.log", resources.BOARDS / "qemu-virt.xml"):
        before = output.read_bytes()
        assert partita("bringup", "board.xml", "console.log", "-o", output, cwd=tmp_path).returncode == 2
        assert output.read_bytes() == before


@pytest.mark.parametrize(
    ("board", "rule"),
    [
        (re.sub("<Uart .*", "", BOARD), "unfit-for-bringup"),
        (BOARD.replace('size="32MiB"', 'size="2560KiB"', 1), "unfit-for-bringup"),
        (BOARD.replace('affinity="1"', 'affinity="0"'), "board-duplicate"),
    ],
    ids=["no console", "too little RAM", "a mistake"],
)
def test_a_board_that_cannot_run_the_image_is_refused_at_its_own_file(tmp_path, board, rule):
    (tmp_path / "mine.xml").write_text(board)
    done = partita("bringup", "mine.xml", "-o", "out", cwd=tmp_path)
    assert done.returncode == 1
    assert re.match(rf"mine.xml:\d+: error\[{rule}\]", done.stderr)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "words",
    [
        "qemu-virt",
        "qemu-vert -o out",
        "qemu-virt -o out --rounds 0",
        "qemu-virt -o out --margin 10%",
        "qemu-virt absent.log",
        "qemu-virt log --rounds 2",
        "qemu-virt log --margin 10",
        "qemu-virt log --hardware rig",
    ],
)
def test_a_wrong_call_does_nothing(tmp_path, words):
    (tmp_path / "log").touch()
    assert partita("bringup", *words.split(), cwd=tmp_path).returncode == 2
    assert [each.name for each in tmp_path.iterdir()] == ["log"]
