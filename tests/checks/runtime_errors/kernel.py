"""The kernel as the proofs see it: which functions have contracts, where each call leads, and what that may change."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from checks.runtime_errors.configurations import CONFIGURATIONS
from checks.runtime_errors.loops import prepare
from checks.runtime_errors.program import Program
from checks.runtime_errors.rewriting import OBJECTS, Footprint, rewrite
from checks.runtime_errors.syntax import POINTER, HarnessError
from partita import resources

NEVER_RETURNS = "never returns"
"""Stands among a footprint's names."""


@dataclass(frozen=True)
class Invariant:
    function: str
    kind: str
    """A key of OBJECTS, or `variable`."""
    key: str
    established_by: str | None


def _with_contracts(programs):
    """Those that are given one, and those that another folder or assembly calls, or that nothing does."""
    callers, folders, chosen = defaultdict(set), {}, set()
    for item in {item.text: item for each in programs for item in each.kernel_functions().values()}.values():
        for callee in re.findall(r"(\w+)\(", item.body):
            callers[callee].add(item.file.partition("/")[0])
    for program in programs:
        own = program.kernel_functions().items()
        folders |= {name: item.file.partition("/")[0] for name, item in own if item.is_external}
        chosen |= program.listed("apart")
        chosen |= {name.removeprefix("contract__") for name in program.items if name.startswith("contract__")}
    assembly = "".join(path.read_text(encoding="utf-8") for path in resources.KERNEL.rglob("*.S"))
    branched_to = set(re.findall(r"\b(?:bl?|b\.\w+)\s+(\w+)", assembly))
    shared = {name for name, folder in folders.items() if callers[name] != {folder} or name in branched_to}
    return chosen | (shared - set().union(*(program.listed("inline") for program in programs)))


class Kernels:
    """All configurations."""

    def __init__(self):
        programs = [Program(name, *each) for name, each in CONFIGURATIONS.items()]
        self.with_contracts = _with_contracts(programs)
        self.each = [Kernel(program, self) for program in programs]
        self._effects = {}

    def effect(self, name):
        """In any configuration, so that a caller whose own text is the same in two of them is proved once."""
        if name not in self._effects:
            whole = self._effects[name] = Footprint()
            for kernel in self.each:
                if kernel.has_contract(name):
                    whole.add(kernel.effect(f"stub__{name}"))
                    if kernel.program.function(name):  # Its own proof may keep a ghost variable.
                        whole.changes |= kernel.footprint([f"prove__{name}"]).changes
        return self._effects[name]


class Kernel:
    def __init__(self, program, kernels):
        self.program, self.kernels = program, kernels
        self.rows, self.planted = {}, {}
        self._code, self._effects = {}, {}

    def has_contract(self, name):
        item = self.program.items.get(name)
        if name not in self.kernels.with_contracts or not item or item.file.endswith("absent.h"):
            return False
        # A header's stub for a part that the board lacks has none.
        return item.is_external or item.file.endswith(".c") or name in self._stated

    @cached_property
    def _stated(self):
        own = {name.removeprefix("contract__") for name in self.program.items if name.startswith("contract__")}
        return own | self.program.listed("apart")

    def entries(self):
        return [name for name in self.program.kernel_functions() if self.has_contract(name)]

    @cached_property
    def invariants(self):
        establishers = {
            f"{kind}.{member}".removeprefix("variable."): function
            for function, kind, members in self.program.notes["establishes"]
            for member in re.findall(r"\w+", members)
        }
        found = []
        for name in self.program.items:
            if name.startswith("invariant__"):
                _, kind, member, _ = name.split("__")
                key = f"{kind}.{member}".removeprefix("variable.")
                found.append(Invariant(name, kind, key, establishers.get(key)))
        # Pointers must have their targets before another invariant follows them.
        return sorted(found, key=lambda each: each.established_by is None)

    @cached_property
    def facts(self):
        """Each one's function, and its field."""
        return {name: ".".join(name.split("__")[1:3]) for name in self.program.items if name.startswith("fact__")}

    def target(self, caller, callee, about):
        for model in (f"model__{callee}__of__{about}", f"model__{callee}__in__{caller}", f"model__{callee}"):
            if self.program.function(model) and caller != model:
                return model
        return f"stub__{callee}" if self.has_contract(callee) else callee

    def code(self, name):
        """None for a function that CBMC or the harness supplies."""
        if name not in self._code:
            item, file = self.program.function(name), ""
            if name.startswith(("stub__", "prove__")):
                text = self._around_contract(name)
            elif name.startswith("element__"):
                text = self._element(name.removeprefix("element__"))
            elif item and item.file:
                text, file = self._prepared(name, self.planted.get(name, item.text)), item.file
            else:
                text = item and item.text
            self._code[name] = text and rewrite(self.program, name, text, file)
        return self._code[name]

    def _prepared(self, name, text):
        count = len(re.findall(r"\b(?:for|while)\b", text))
        stated = ((number, self.program.function(f"loop__{name}__{number}")) for number in range(1, count + 1))
        invariants = tuple((number, item.body) for number, item in stated if item)
        unrollings = tuple((int(number), turns) for of, number, turns in self.program.notes["unroll"] if of == name)
        text, self.rows[name], _ = prepare(name, text, invariants, unrollings)
        return text

    def _element(self, tag):
        hook = self.program.function(f"refine__{tag}")
        return f"""const struct {tag} *element__{tag}(const void *table, uint64_t index, unsigned slack) {{
            const struct {tag} *record; PROOF_ELEMENT(record, table, index, slack);
            facts__{tag}(record); {hook.body if hook else ""} return record; }}"""

    def _around_contract(self, name):
        """A contract's one text gives both what stands for the function in its callers, and its own proof."""
        role, _, function = name.partition("__")
        is_proof, declared = role == "prove", self.program.declared[function]
        contract = self.program.function(f"contract__{function}")
        before, call, after = (contract.body if contract else "CALL;").partition("CALL;")
        if not call:
            raise HarnessError(f"the contract of {function} has no CALL")
        bindings = self._bindings(declared, is_proof, before, after)
        returned = declared.text.partition(f"{function}(")[0]
        result = "" if returned.strip() == "void" else f"{returned} result;"
        arguments = ", ".join(each.name for each in declared.parameters)
        before, after = (re.sub(r"\bPROVING\b", str(int(is_proof)), each) for each in (before, after))
        if is_proof:
            local = "".join(re.sub(r"(\w+)\[\w*\]$", r"*\1", each.text) + "; " for each in declared.parameters)
            return f"""void {name}(void) {{ {local}{bindings} {before} {result}
                {"result = " * bool(result)}PROOF_CALL({arguments}); {after} }}"""
        signature = declared.text.replace(f"{function}(", f"{name}(", 1)
        normal = "result = result != 0;" if returned.strip() == "_Bool" else ""
        return f"""{signature} {{ PROOF_ENTER(); {bindings} {before} {result} {normal}
            PROOF_EFFECT(); {after} PROOF_EXIT(); return {"result" * bool(result)}; }}"""

    def _bindings(self, declared, is_proof, before, after):
        """Unless the contract says otherwise, a vCPU, partition and core that are passed together belong together."""
        first, steps = {}, []
        for each in declared.parameters:
            name, kind = each.name, each.type.base
            if not each.type.layers:
                steps += [f"{name} = {name} != 0;"] * (kind == "_Bool" and is_proof)
            elif kind in OBJECTS and each.type.layers == POINTER and not re.search(rf"ONE_OF\({name},", before):
                choices = OBJECTS[kind] if first.setdefault(kind, name) != name or not is_proof else OBJECTS[kind][:1]
                if is_proof:
                    steps.append(f"ONE_OF({name}, {', '.join(f'&{choice}' for choice in choices)});")
                else:
                    steps.append(f"HOLDS({' || '.join(f'{name} == &{choice}' for choice in choices)});")
            elif not re.search(rf"\b{name}\b", before):
                raise HarnessError(f"{declared.name} needs a contract that says what {name} points to, or INLINE")
            elif (
                not each.type.is_const and kind not in OBJECTS and not re.search(rf"CHANGES\w*\([^;]*\b{name}\b", after)
            ):
                raise HarnessError(f"the contract of {declared.name} must say with CHANGES what it does to {name}")
        if "vcpu" in first:
            steps += [
                f"HOLDS({first['vcpu']}->{kind} == {first[kind]});" for kind in ("partition", "core") if kind in first
            ]
        return " ".join(steps)

    def callees(self, name, footprint=None):
        return sorted({self.target(name, *call) for call in (footprint or self.code(name).footprint).calls})

    def closure(self, roots):
        """The functions whose text a proof of these needs."""
        found, waiting = {}, list(roots)
        while waiting:
            name = waiting.pop()
            if name not in found:
                found[name] = self.code(name)
                waiting += self.callees(name) if found[name] else []
        return found

    def footprint(self, roots):
        whole = Footprint()
        for code in filter(None, self.closure(roots).values()):
            whole.add(code.footprint)
        return whole

    def with_pointees(self, footprint):
        """Who writes through a pointer may have taken it from a member, whose invariants say where that points."""
        if footprint.writes_through_pointer:
            for each in self.invariants:
                if each.key in footprint.names:
                    footprint.changes |= self.invariant_footprints[each].addressed
        return footprint

    @cached_property
    def invariant_footprints(self):
        return {each: self.footprint([each.function]) for each in self.invariants}

    def effect(self, name):
        """Of a function with all that it calls, also through contracts."""
        if name not in self._effects:
            whole = self._effects[name] = Footprint()
            real = name.removeprefix("stub__")
            if real in self.program.never_return:
                whole.names.add(NEVER_RETURNS)
            if code := self.code(name):
                whole.add(code.footprint)
                for callee in {real, *self.callees(name)} - {name}:
                    whole.add(self.effect(callee))
                self.with_pointees(whole)
                whole.calls.clear()
        return self._effects[name]
