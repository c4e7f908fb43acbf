"""What the proof of no run-time error rests on, as far as that needs no solver."""

import pytest

from checks.runtime_errors import assumptions
from checks.runtime_errors.configurations import CONFIGURATIONS
from checks.runtime_errors.loops import prepare
from checks.runtime_errors.program import Program
from checks.runtime_errors.rewriting import rewrite
from checks.runtime_errors.syntax import HarnessError


@pytest.fixture(scope="module")
def program():
    return Program("minimal", *CONFIGURATIONS["qemu-virt/minimal"])


def rewritten(program, body):
    text, _, _ = prepare("f", f"void f(struct vcpu *vcpu, unsigned n, uint64_t *p) {{ {body} }}", (), ())
    return rewrite(program, "f", text, "f.c")


def test_the_manual_lists_exactly_the_assumptions_that_are_made():
    assert assumptions.complaints() == []


@pytest.mark.parametrize(
    ("header", "complaint"),
    [
        ('ASSUME("a", x); ASSUME("b", y);', "lacks the assumption b"),
        ("HOLDS(x);", "no proof makes the assumption a"),
        ('ASSUME("a", x); __CPROVER_assume(y);', "without a name"),
        ('ASSUME("a", x); proof_assuming = 1;', "without a name"),
    ],
)
def test_an_assumption_cannot_go_unlisted(header, complaint):
    (found,) = assumptions.complaints({"a.h": header}, {"a"})
    assert complaint in found


@pytest.mark.parametrize(
    ("body", "changes"),
    [
        ("vcpu->loader.done++;", {"vcpu.loader"}),
        ("vcpu->partition->halted = 1;", {"partition.halted"}),
        ("vcpu->context.guest.x[1] |= 1;", {"context.guest"}),
        ("struct loader *loader = &vcpu->loader;", {"vcpu.loader"}),
        ("p = vcpu->alarms;", {"vcpu.alarms"}),
        ("__atomic_store_n(&vcpu->claim, 0, 5);", {"vcpu.claim"}),
        ('__asm__("mrs %0, x" : "=r"(vcpu->entry));', {"vcpu.entry"}),
        ("const struct loader *loader = &vcpu->loader;", set()),
        ("n = __atomic_load_n(&vcpu->claim, 5) + vcpu->alarms[n];", set()),
    ],
)
def test_all_that_a_function_may_change_is_found(program, body, changes):
    assert rewritten(program, body).footprint.changes == changes


def test_a_loop_forgets_what_it_changes_and_no_more(program):
    cut = rewritten(program, "vcpu->power = 0; while (n != 0) { n--; vcpu->claim = 0; *p = 0; }").cuts[1].footprint
    assert (cut.changes, cut.locals_changed, cut.writes_through_pointer) == ({"vcpu.claim"}, {"n"}, True)


def test_an_index_into_a_member_is_checked_against_that_member(program):
    assert "PROOF_INDEX(n, ((*vcpu->alarms)), 0)" in rewritten(program, "p = &vcpu->alarms[n];").body


@pytest.mark.parametrize("body", ["static int kept;", "unknown(n);", "vcpu->nothing = 0;"])
def test_what_cannot_be_followed_is_refused(program, body):
    with pytest.raises(HarnessError):
        rewritten(program, body)
