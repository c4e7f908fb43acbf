"""The boards and profiles that are proved. Between them they build every C file, and each side of every `#if`."""

from dataclasses import replace

from partita import resources
from partita.model.board import Smmu
from partita.model.errata import CounterErratum
from partita.model.processor import Model, Processor
from partita.model.profile import Profile
from partita.model.random import Random, RandomSource
from partita.model.streams import SmmuKind
from partita.read.board import read_board


def _board(name):
    return read_board(resources.BOARDS / f"{name}.xml")


_VIRT, _PCI, _ZCU102 = _board("qemu-virt"), _board("qemu-virt-smmu"), _board("zcu102")
_PLACE = _VIRT.location
_SMMU = Smmu(
    kind=SmmuKind.V3,
    address=0x0905_0000,
    size=0x2_0000,
    dma_coherent=False,
    stream_matches=None,
    context_banks=None,
    ignored_stream_bits=0,
    location=_PLACE,
)
_A57 = Processor(model=Model.CORTEX_A57, workaround_time=None, accepts_speculation=False, mpam=None, location=_PLACE)
_ALL_ON_GICV3 = replace(
    _PCI,
    random=Random(source=RandomSource.SMCCC_TRNG, call_time=None, location=_PLACE),
    platform_smmu=_SMMU,
    watchdogs=_board("zcu104").watchdogs,
)
_ALL_ON_GICV2 = replace(
    _ZCU102,
    processor=_A57,
    has_psci=False,
    timers=replace(_ZCU102.timers, erratum=CounterErratum.ALLWINNER),
    platform_smmu=replace(_SMMU, kind=SmmuKind.MMU_500),
)

CONFIGURATIONS = {
    **{f"qemu-virt/{profile}": (_VIRT, profile) for profile in reversed(Profile)},
    "qemu-virt-smmu/companion": (_PCI, Profile.COMPANION),
    "all-on-gicv3/companion": (_ALL_ON_GICV3, Profile.COMPANION),
    "all-on-gicv2/companion": (_ALL_ON_GICV2, Profile.COMPANION),
    "zcu102/minimal": (_ZCU102, Profile.MINIMAL),
}
