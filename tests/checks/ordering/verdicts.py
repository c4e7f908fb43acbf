"""Holds what the scenarios need of each barrier to the reasons in reasons.toml."""

from collections import Counter

from checks.ordering.running import Order


def is_missed(need):
    """Whether a scenario goes wrong without its ordering. That load buffering cannot be ruled out does not show so."""
    return need is not None and need.order > Order.RELAXED and need.failure != "load-buffering"


def reason_for(barrier, need, listed):
    for entry in listed:
        if barrier.name in entry.get("barriers", ()) or (need is None and barrier.file in entry.get("files", ())):
            return entry["reason"]
    return None


def problems(needs, listed):
    names = {barrier.name for barrier in needs}
    for barrier, need in needs.items():
        place = f"kernel/{barrier.file}:{barrier.line}"
        if is_missed(need) and reason_for(barrier, need, listed):
            yield f'{place}: {need.scenario} needs "{barrier.name}", so take it out of reasons.toml'
        if not is_missed(need) and not reason_for(barrier, need, listed):
            yield f'{place}: no scenario misses "{barrier.name}": add one that does, or its reason to reasons.toml'
    not_run = Counter(barrier.file for barrier, need in needs.items() if need is None)
    for entry in listed:
        yield from (
            f'reasons.toml: there is no barrier "{name}"' for name in entry.get("barriers", ()) if name not in names
        )
        for file, count in entry.get("files", {}).items():
            if not_run[file] != count:
                yield f"reasons.toml: kernel/{file} has {not_run[file]} barriers that no scenario runs, and not {count}"
