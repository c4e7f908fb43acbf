"""What a board file says of its prices, and of where its `instructionTime` comes from."""

from partita.model.kernel_speed import PRICE_ATTRIBUTES, Basis, Prices
from partita.read import kinds, problems
from partita.read.node import Node


def basis(board: Node, *, emulated: bool) -> Basis:
    if board.states("instructionTime"):
        if board.states("measuredOn"):
            return Basis.MEASURED
        return Basis.EMULATED if emulated else Basis.STATED
    if board.states("measuredOn") and not board.is_unread("instructionTime"):
        message = "measuredOn names a measurement, and there is no instructionTime to say what it found"
        board.report(problems.MISSING_ATTRIBUTE, message, mend="add instructionTime, or remove measuredOn")
    return Basis.DEFAULT


def prices(board: Node) -> Prices:
    stated = {field: time for field, name in PRICE_ATTRIBUTES.items() if (time := board.find(name, kinds.DURATION))}
    found = Prices(**stated)
    if stated and not board.states("instructionTime") and not board.is_unread("instructionTime"):
        message = f"{next(iter(found.stated))} adds to instructionTime, whose default already allows for all prices"
        board.report(problems.MISSING_ATTRIBUTE, message, mend="add instructionTime, or remove the prices")
    return found
