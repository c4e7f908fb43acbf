"""Runs one case of the host program on a description."""

import subprocess

import pytest

from .building import write_system


def run_case(program, description, *arguments):
    system = description.with_suffix(".bin")
    write_system(description, system)
    return run_loaded(program, system, *arguments)


def run_loaded(program, system, *arguments):
    """The same, on what write_system has made."""
    result = subprocess.run(
        [program, system, *arguments],
        capture_output=True,
        text=True,
        errors="replace",
        timeout=120,
        check=False,
        env={"ASAN_OPTIONS": "detect_leaks=0"},  # the kernel allocates nothing
    )
    if result.returncode != 0:
        pytest.fail(f"status {result.returncode}\n{result.stderr}", pytrace=False)
    return result.stdout
