"""Puts together the text of one proof: a function, the invariants that concern it, and no more than those need."""

import re
from dataclasses import dataclass

from checks.runtime_errors.kernel import NEVER_RETURNS
from checks.runtime_errors.program import STRING
from checks.runtime_errors.rewriting import OBJECTS, PARTS, Footprint, is_separate
from checks.runtime_errors.syntax import FUNCTION, POINTER, HarnessError

_WORLD = {name for names in OBJECTS.values() for name in names}
_OTHERS = {name for names in OBJECTS.values() for name in names[1:]}
_SUPPLIED = ("memcpy", "memset")


def _offsets(text):
    """The parser cannot read an offsetof with a subscript, and was given a call."""
    return text.replace("PROOF_OFFSET(PROOF_TAG_", "__builtin_offsetof(struct ")


@dataclass(frozen=True)
class Proof:
    name: str
    configuration: str
    text: str
    places: dict[str, tuple[str, str, int]]
    """For each mark: the file, the function and the line."""
    trusted: frozenset[str]
    """The functions with a contract and no C."""
    simplifies: bool


class Harness:
    """For a function with a contract, or else to show that an invariant holds of memory that boot has cleared."""

    def __init__(self, kernel, entry=None, cleared=None):
        self.kernel, self.program, self.entry, self.cleared = kernel, kernel.program, entry, cleared
        self.of = kernel.invariant_footprints
        roots = [entry, f"prove__{entry}"] if entry else []
        own = kernel.with_pointees(kernel.footprint(roots))
        self.established = [each for each in kernel.invariants if entry and each.established_by == entry]
        self.asserted = [each for each in kernel.invariants if self.names_of(each) & self.mutable(own.changes)]
        self.asserted += [each for each in (*self.established, cleared) if each and each not in self.asserted]
        self.gather(roots, own.names)
        self.is_wide = bool(own.names & _OTHERS or self.names & set(OBJECTS["vcpu"][1:]))
        # What rests on the members that this function sets up cannot hold before it has.
        keys = {each.key for each in self.established}
        self.deferred = [each for each in self.assumed if self.names_of(each) & keys]
        self.asserted = [
            each for each in self.asserted if each not in self.deferred or each.established_by in (None, entry)
        ]

    def names_of(self, invariant):
        return self.of[invariant].names | {invariant.key}

    def gather(self, roots, named):
        kernel, self.names, count = self.kernel, set(named), -1
        while count != len(self.names):
            count = len(self.names)
            self.assumed = [
                each
                for each in kernel.invariants
                if each in self.asserted
                or each.key in (self.names if each.established_by or each.kind == "variable" else named)
            ]
            self.facts = [name for name, field in kernel.facts.items() if field in self.names]
            self.roots = [*roots, *(each.function for each in self.assumed), *self.facts]
            self.names |= kernel.footprint(self.roots).names | {each.key for each in self.assumed}

    def is_record(self, variable):
        return self.program.declared[variable].type.base.startswith("config_") and not self.program.items[variable].file

    def is_variable(self, name):
        """One whose value a proof may not take from its definition. The proofs' own opt out by having a value."""
        declared = self.program.declared.get(name)
        if not declared or name in _WORLD or declared.type.layers[:1] == FUNCTION:
            return False
        is_constant = declared.type.is_const and (POINTER not in declared.type.layers or "*const" in declared.text)
        is_opaque = self.program.items[name].text.startswith("extern")
        return not is_constant and not is_opaque and bool(self.program.items[name].file or not declared.has_value)

    def mutable(self, names):
        members = {name for name in names if name.partition(".")[0] in PARTS and "." in name} - {"vcpu.context"}
        variables = {name for name in names if self.is_variable(name)}
        return members | {
            name for name in variables if not self.is_record(name) or POINTER in self.program.declared[name].type.layers
        }

    def objects(self, kind):
        return OBJECTS[kind] if self.is_wide else OBJECTS[kind][:1]

    def member(self, name):
        kind, _, member = name.partition(".")
        return kind, self.program.structs[kind].get(member)

    def havoc(self, names, but_first=()):
        steps = []
        for name in sorted(names & self.names):
            if "." not in name:
                steps += [f"ARBITRARY_OBJECT(&{name});"] * (name not in but_first)
                continue
            kind, member = self.member(name)
            if kind == "context":
                holders = self.objects("vcpu")[name in but_first :] if "vcpu.context" in self.names else ()
                steps += [f"ARBITRARY({each}__context.{member.name});" for each in holders]
                continue
            for each in self.objects(kind)[name in but_first :]:
                is_apart = is_separate(self.program, member)
                steps.append(
                    f"ARBITRARY_OBJECT(&{each}__{member.name});" if is_apart else f"ARBITRARY({each}.{member.name});"
                )
        return " ".join(steps)

    def apply(self, invariants, assuming, but_first=()):
        steps = [f"proof_assuming = {int(assuming)};"]
        for each in invariants:
            places = ["0"] if each.kind == "variable" else [f"&{name}" for name in self.objects(each.kind)]
            steps += [f"{each.function}({place});" for place in places[each in but_first :]]
        return " ".join(steps)

    def touching(self, invariants, names):
        return [each for each in invariants if self.names_of(each) & names]

    def effect(self, function):
        """Asserts what the callee may rely on, forgets what it may change, and assumes what it has kept."""
        effect = self.kernel.kernels.effect(function)
        changes, named = self.mutable(effect.changes & self.names), self.mutable(effect.names & self.names)
        needed = [
            each
            for each in self.asserted
            if (
                each.key in named
                if each in self.deferred
                else NEVER_RETURNS in effect.names or each.kind == "variable" or self.names_of(each) & named
            )
        ]
        if function in self.program.never_return:
            return f"{self.apply(needed, assuming=False)} PROOF_STOP();"
        kept = [
            each for each in self.touching(self.assumed, changes) if each.key in changes or each not in self.deferred
        ]
        return f"{self.apply(needed, assuming=False)} {self.havoc(changes)} {self.apply(kept, assuming=True)}"

    def cut(self, name, code, number):
        """Forgets what a turn of the loop may change, so that one turn stands for all."""
        cut, turn = code.cuts[number], Footprint()
        turn.add(cut.footprint)
        callees = self.kernel.callees(name, cut.footprint)
        turn.add(self.kernel.footprint(callees))
        changes, changed_locals = set(turn.changes), set(cut.footprint.locals_changed)
        for callee, each in self.kernel.closure(callees).items():
            if callee.startswith("stub__"):
                changes |= self.kernel.kernels.effect(callee.removeprefix("stub__")).changes
            if callee in _SUPPLIED or (each and "CHANGES_BYTES" in each.body):
                turn.writes_through_pointer = True
        if turn.writes_through_pointer:
            if not cut.is_stated:
                raise HarnessError(f"loop {number} of {name} writes through a pointer: give it a LOOP, or UNROLL it")
            turn.names |= code.footprint.names
            changes |= code.footprint.changes | self.kernel.with_pointees(turn).changes
            changes |= self.kernel.footprint([f"prove__{self.entry}"]).changes
            changed_locals |= code.escaped
        changes = self.mutable(changes & self.names)
        kept = [each for each in self.touching(self.assumed, changes) if each not in self.deferred]
        own = " ".join(f"ARBITRARY_OBJECT(&{each});" for each in sorted(changed_locals & cut.visible))
        checked = self.apply([each for each in kept if each in self.asserted], assuming=False)
        return f"{checked} PROOF_TURN_ENDS({number}); {own} {self.havoc(changes)} {self.apply(kept, assuming=True)}"

    def function(self, name, code):
        body = re.sub(r"@(\w+):(\w*)@", lambda call: self.kernel.target(name, call[1], call[2]), code.body)
        body = re.sub(r"@(\d+)@", lambda cut: self.cut(name, code, int(cut[1])), body)
        if name.startswith("stub__"):
            body = body.replace("PROOF_EFFECT();", self.effect(name.removeprefix("stub__")))
        return f"{code.signature}\n{body}"

    def main(self, case):
        records = sorted(name for name in self.names if self.is_variable(name) and self.is_record(name))
        records = [name for name in records if not self.program.declared[name].type.layers]
        state = self.mutable(self.names)
        steps = [f"proof_case = {case};"]
        for name in sorted(name for name in self.names if name.partition(".")[0] in OBJECTS and "." in name):
            kind, member = self.member(name)
            if is_separate(self.program, member):
                steps += [f"{each}.{member.name} = &{each}__{member.name};" for each in self.objects(kind)]
        if self.cleared:
            assumed = [each for each in self.assumed if each.established_by]
            arbitrary = self.havoc({each.key for each in assumed})
        else:
            waiting = [each for each in self.deferred if each not in self.established]
            assumed = [each for each in self.assumed if each not in waiting]
            arbitrary = self.havoc(state - {each.key for each in waiting}, {each.key for each in self.established})
        steps += [arbitrary, *(f"ARBITRARY_OBJECT(&{name});" for name in self.names_of_tables())]
        steps += [f"facts__{self.program.declared[name].type.base}(&{name});" for name in records]
        steps += [
            self.apply(assumed, assuming=True, but_first=self.deferred),
            f"prove__{self.entry}();" * bool(self.entry),
        ]
        rules = (f"shared__{tag}__{name}" for tag, name in self.program.notes["always"])
        steps += [f"proof_assuming = 0; {rule}(0, 0, 0);" for rule in rules if rule in self.kernel.closure(self.roots)]
        ending = 'PROOF_REACHED("end 0");' * bool(self.cleared)
        steps += [self.apply(self.asserted, assuming=False), ending]
        return "void proof_main(void)\n{\n" + "\n".join(steps) + "\n}"

    def names_of_tables(self):
        fixed = {name for name in self.names if self.is_variable(name) and self.is_record(name)}
        return sorted(fixed - self.mutable(fixed))

    def world(self, kind):
        """The struct with only the members that are named here."""
        fields, apart = ["char unused;"], []
        for member in self.program.structs[kind].values():
            if f"{kind}.{member.name}" not in self.names:
                continue
            if is_separate(self.program, member):
                fields.append(
                    re.sub(rf"\b{member.name}(?=(\[.*\])?$)", f"(*{member.name})", member.text, flags=re.DOTALL) + ";"
                )
                apart += [f"__typeof__(*{each}.{member.name}) {each}__{member.name};" for each in self.objects(kind)]
            else:
                fields.append(f"{member.text};")
        return "\n".join((f"struct {kind} {{", *fields, f"}} {', '.join(OBJECTS[kind])};", *apart))

    def declarations(self, code):
        """The types and variables that the code needs, in their own order."""
        items, found = self.program.items, {}
        waiting = [code, *(self.world(kind) for kind in OBJECTS)]
        variables = [items[name] for name in self.names - _WORLD if name in self.program.declared]
        found |= {item.order: item.text for item in variables if not item.is_function}
        waiting += found.values()
        while waiting:
            for name in set(
                re.findall(r"(?<![.>\w])(?:(?:struct|union|enum) )?\w+", _offsets(re.sub(STRING, "", waiting.pop())))
            ):
                item = items.get(name.replace("union ", "struct "))
                if (
                    item
                    and name not in self.program.declared
                    and name.removeprefix("struct ") not in OBJECTS
                    and item.order not in found
                ):
                    found[item.order] = item.text
                    waiting.append(item.text)
        found |= {items[f"struct {kind}"].order: self.world(kind) for kind in OBJECTS}
        return [*(f"struct {kind};" for kind in OBJECTS), *(text for _, text in sorted(found.items()))]

    def proofs(self):
        functions, places, trusted = {}, {}, set()
        for name, code in sorted(self.kernel.closure(self.roots).items()):
            if code:
                functions[code.signature] = self.function(name, code)
            elif name not in _SUPPLIED and not name.startswith("facts__"):
                raise HarnessError(f"{name} has no C: give it a MODEL or a CONTRACT")
            if name.startswith("stub__") and not self.program.function(name.removeprefix("stub__")):
                trusted.add(name.removeprefix("stub__"))
            if (item := self.program.function(name)) and item.file:
                rows = enumerate(self.kernel.rows[name])
                places |= {f"{name} {mark}": (item.file, name, item.lines[row]) for mark, row in rows}
        contract = self.program.function(f"contract__{self.entry}")
        cases = re.search(r"CASES\((\d+)\)", contract.body) if contract else None
        name = self.entry or f"cleared.{self.cleared.function.removeprefix('invariant__').replace('__', '.')}"
        for case in range(int(cases[1]) if cases else 1):
            code = "\n\n".join((*functions.values(), self.main(case)))
            lists = [self.facts_of(tag) for tag in sorted(set(re.findall(r"\bfacts__(\w+)", code)))]
            code = "\n".join((*(f"{signature};" for signature in functions), *lists, code))
            head = f'#include "runtime.h"\n#define PROOF_ENTRY {self.entry}'
            text = _offsets("\n".join((head, *self.declarations(code), code, "")))
            simplifies = self.entry in self.program.listed("simplify")
            label = f"{name}.{case}" if cases else name
            yield Proof(label, self.program.name, text, places, frozenset(trusted), simplifies)

    def facts_of(self, tag):
        calls = " ".join(f"{name}(record);" for name in self.facts if name.startswith(f"fact__{tag}__"))
        return f"void facts__{tag}(const struct {tag} *record) {{ {calls} }}"
