"""Assumptions about interrupts and doorbells."""

from partita_verify.assumptions.contents import Breaches, Contents, between, outside
from partita_verify.records import BANK_SIZE, FIRST_BANK_INTERRUPTS, MAX_DOORBELLS, RESOURCE_KINDS, SHARED_INTERRUPTS


def resource_interrupts(contents: Contents) -> Breaches:
    for partition in contents.partitions:
        for resource in partition["resources"]:
            count = resource["interrupt_count"]
            if count and resource["first_interrupt"] + count > len(partition["interrupts"]):
                yield f"the interrupts of {resource['path']} end past its partition's"


def doorbells(contents: Contents) -> Breaches:
    for partition in contents.partitions:
        yield from outside(partition, range(FIRST_BANK_INTERRUPTS), "heard_doorbells")
        outgoing = [each for each in partition["resources"] if each["kind"] == RESOURCE_KINDS["doorbell-out"]]
        if outgoing != partition["resources"][: min(len(outgoing), MAX_DOORBELLS)]:
            yield f"the outgoing doorbells of {partition['path']} are not its first resources, or are too many"
        for bell in outgoing:
            yield from outside(bell, range(FIRST_BANK_INTERRUPTS), "first_interrupt")
            if bell["listener"] not in contents.core_of:
                yield f"{bell['path']} rings {bell['listener']:#x}, which is no vCPU's state"


def bank_count(contents: Contents) -> Breaches:
    for partition in contents.partitions:
        yield from outside(partition, between(0, 0 if contents.is_below("standard") else 16), "further_banks")


def intids(contents: Contents) -> Breaches:
    for partition in contents.partitions:
        for interrupt in partition["interrupts"]:
            yield from outside(interrupt, SHARED_INTERRUPTS, "intid")
            yield from outside(interrupt, between(0, 1), "is_device")


def virqs(contents: Contents) -> Breaches:
    for partition in contents.partitions:
        for interrupt in partition["interrupts"]:
            yield from outside(interrupt, range(32, BANK_SIZE * (1 + partition["further_banks"])), "virq")


def companion_interrupts(contents: Contents) -> Breaches:
    for partition, companion in zip(contents.partitions, contents.companions, strict=False):
        yield from outside(companion, range(FIRST_BANK_INTERRUPTS - partition["heard_doorbells"]), "interrupt_count")
