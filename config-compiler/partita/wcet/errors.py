"""Why a kernel has no bound."""


class UnboundedError(Exception):
    """`Analysis` turns it into a `TimingError` that names the source lines."""

    def __init__(self, reason: str, *addresses: int) -> None:
        super().__init__(reason)
        self.reason = reason
        self.addresses = addresses


class TimingError(OSError):
    """The kernel has no bound, or exceeds one."""
