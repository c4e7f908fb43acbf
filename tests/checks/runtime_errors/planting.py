"""Plants each FAULT in the kernel's text, and looks for a proof that then fails."""

import re

from checks.runtime_errors import solver
from checks.runtime_errors.harness import Harness
from checks.runtime_errors.kernel import Kernel


def _catcher(kernel, function, right, wrong, seconds):
    # Spaces and the suffixes of numbers are a matter of style.
    pattern = r"\s*".join(re.escape(token) + "U?" * token.isdigit() for token in re.findall(r"\w+|\S", right))
    text, count = re.subn(pattern, wrong, kernel.program.function(function).text, count=1)
    if count == 0:
        print(f"FAULT: {function} has no `{right}`")
        return None
    users = [entry for entry in kernel.entries() if function in kernel.closure([entry])]
    faulty = Kernel(kernel.program, kernel.kernels)
    faulty.planted[function] = text
    for entry in sorted(users, key=lambda each: len(kernel.closure([each]))):
        for proof in Harness(faulty, entry).proofs():
            if solver.solve(proof, seconds, expect_failure=True).is_refuted:
                return entry
    return None


def plant_all(kernels, is_chosen, seconds):
    """Returns for each fault the function whose proof it fails, or None."""
    found = {}
    for kernel in kernels.each:
        for function, right, wrong in kernel.program.notes["fault"]:
            name, item = f"`{wrong}` for `{right}` in {function}", kernel.program.function(function)
            if name not in found and item and not item.file.endswith("absent.h") and is_chosen(function, item.file):
                found[name] = _catcher(kernel, function, right, wrong, seconds)
    return found
