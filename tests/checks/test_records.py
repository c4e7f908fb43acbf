"""The slow checks run outside CI, so their records must be of today's files."""

import re

import pytest

from checks import records
from partita.build.records import changed_inputs, read_records

RECORDS = read_records()


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record.name)
def test_record_is_up_to_date(record):
    assert changed_inputs(record, records.ROOT) == [], "run `make prove`, and commit evidence/"


def test_the_manual_lists_exactly_the_records_that_exist():
    listed = re.findall(r"\.\./evidence/([\w-]+)\.json", (records.ROOT / "docs" / "testing.md").read_text())
    assert sorted(listed) == sorted(record.name for record in RECORDS)


@pytest.mark.parametrize("change", ["edit", "add", "remove"])
def test_any_change_to_an_input_makes_a_record_stale(tmp_path, monkeypatch, change):
    monkeypatch.setattr(records, "ROOT", tmp_path)
    (tmp_path / "kernel").mkdir()
    (tmp_path / "kernel" / "a.c").write_text("1")
    records.write("proof", ["kernel"], {"summary": "", "tools": {}})
    (record,) = read_records(tmp_path / "evidence")
    assert changed_inputs(record, tmp_path) == []
    if change == "remove":
        (tmp_path / "kernel" / "a.c").unlink()
    else:
        (tmp_path / "kernel" / ("a.c" if change == "edit" else "b.c")).write_text("2")
    assert changed_inputs(record, tmp_path) == ["kernel"]
