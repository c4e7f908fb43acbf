"""Runs sources of the kernel on the host, with their registers on a model in Python or on one of QEMU's."""

import ctypes
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

from partita import resources
from partita.layout.headers import kernel_headers
from partita.model.profile import Profile
from partita.read.board import read_board
from support.host_compiler import compile_library

_BUS = Path(__file__).parent / "bus"
_ACCESS = ctypes.CFUNCTYPE(ctypes.c_uint32, ctypes.c_bool, ctypes.c_uint64, ctypes.c_uint, ctypes.c_uint32)


def board_text(*elements):
    """qemu-virt, with these in place of its UART."""
    return re.sub("<Uart .*/>", "".join(elements), (resources.BOARDS / "qemu-virt.xml").read_text())


class Driver:
    """`bus` has read(address, width) and write(address, width, value). What those raise, `call` does."""

    def __init__(self, folder, board, *sources):
        (folder / "board.xml").write_text(board)
        for name, text in kernel_headers(read_board(folder / "board.xml"), Profile.DEVELOPMENT).items():
            (folder / name).write_text(text, encoding="utf-8")
        compile_library(folder / "driver.so", [_BUS / "bus.c", *sources], f"-I{_BUS}", "-Wall", "-Wextra", "-Werror")
        self.bus, self._failures = None, []
        self._library, self._hook = ctypes.CDLL(folder / "driver.so"), _ACCESS(self._access)
        self.set("bus_access", ctypes.cast(self._hook, ctypes.c_void_p).value)

    def set(self, variable, value):
        ctypes.c_uint64.in_dll(self._library, variable).value = value

    def call(self, name, *arguments, returns=ctypes.c_bool):
        function = self._library[name]
        function.restype = returns
        result = function(*(ctypes.c_uint64(each) if isinstance(each, int) else each for each in arguments))
        if self._failures:
            raise self._failures.pop()
        return result

    def _access(self, writes, address, width, value):
        try:
            return (self.bus.write(address, width, value) if writes else self.bus.read(address, width)) or 0
        except Exception as failure:  # noqa: BLE001 - it cannot pass through C
            self._failures.append(failure)
            return 0


class _QemuBus:
    def __init__(self, qemu):
        self.qemu = qemu

    def read(self, address, width):
        return int(self._ask(f"read{' bw l'[width]} {address:#x}")[1], 16)

    def write(self, address, width, value):
        self._ask(f"write{' bw l'[width]} {address:#x} {value:#x}")

    def _ask(self, command):
        print(command, file=self.qemu.stdin, flush=True)
        answer = self.qemu.stdout.readline().split()
        assert answer[:1] == ["OK"], answer
        return answer


@contextmanager
def qemu_bus(machine, *options):
    """The bus of a machine whose processors do not run."""
    command = ["timeout", "-k1", "60", "qemu-system-aarch64", "-M", machine, "-S", "-qtest", "stdio"]
    command += ["-qtest-log", "none", "-nodefaults", "-display", "none", *options]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, text=True, **pipes) as qemu:
        try:
            yield _QemuBus(qemu)
        finally:
            qemu.terminate()
