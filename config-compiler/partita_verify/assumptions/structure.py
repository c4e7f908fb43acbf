"""Assumptions about the records themselves."""

from partita_verify.assumptions.contents import Breaches, Contents, between, outside
from partita_verify.records import ACTIONS, LAYOUTS, MAX_PARTITIONS, MAX_PLANS, MAX_VCPUS, PAGE_SIZE


def names(contents: Contents) -> Breaches:
    named = {"header": [contents.header], "partition": contents.partitions, "plan": contents.plans}
    for kind, records in (named | {"port": contents.ports, "resource": contents.resources}).items():
        last = next(field.offset for field in LAYOUTS[kind].fields if field.name == "name") + LAYOUTS["name"].size - 1
        for record in records:
            if contents.blob.data[record["at"] + last]:
                yield f"the last byte of the name of {record['path']} is not 0"


def partition_count(contents: Contents) -> Breaches:
    return outside(contents.header, between(1, MAX_PARTITIONS), "partitions")


def plan_count(contents: Contents) -> Breaches:
    return outside(contents.header, between(1, MAX_PLANS), "plans")


def vcpu_count(contents: Contents) -> Breaches:
    for partition in contents.partitions:
        yield from outside(partition, between(1, 1 if contents.is_below("standard") else MAX_VCPUS), "vcpus")


def page_tables(contents: Contents) -> Breaches:
    pages = between(0, len(contents.blob.data) - PAGE_SIZE, PAGE_SIZE)
    yield from outside(contents.header, pages, "el2_table")
    for record in [*contents.partitions, *contents.companions]:
        yield from outside(record, pages, "stage2_table")


def health_rules(contents: Contents) -> Breaches:
    for partition in contents.partitions:
        for event, rule in enumerate(partition["health"]):
            for which in ("first", "then"):
                response = rule[which] | {"path": f"{partition['path']}.health[{event}].{which}"}
                yield from outside(response, range(len(ACTIONS)), "action")
                yield from outside(response, range(len(contents.plans)), "plan")


def companions(contents: Contents) -> Breaches:
    fields = [field.name for field in LAYOUTS["companion"].fields]
    for companion in contents.companions:
        if not companion["state"] and any(companion[field] for field in fields):
            yield f"{companion['path']} is a companion with 0 as its state"
        if companion["state"] and not companion["stage2_table"]:
            yield f"{companion['path']} has a state, and no stage 2 to make it a companion"
