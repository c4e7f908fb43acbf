"""Descriptions for the tests to start from, and a way to collect what is wrong with one."""

from support import write_files

from partita import resources
from partita.diagnostics import DescriptionError
from partita.pipeline import read_and_check

# With MODES and CORES, every element and every attribute of the schema. The tests rely on its line numbers.
COMPLETE = """\
<System name="flight" board="qemu-virt" switchTime="100us" counterFrequency="62.5MHz">
  <Partition name="nav" memory="1MiB" address="0x48000000" console="output">
    <Code file="nav.c"/>
    <Grant right="halt-system"/>
  </Partition>
  <Partition name="payload" memory="4MiB">
    <Image file="payload.elf"/>
    <On event="memory-violation" action="cold-restart"/>
  </Partition>
  <SamplingChannel name="attitude" maxMessageSize="64B">
    <Source partition="nav" port="out"/>
    <Destination partition="payload" port="in" refreshPeriod="20ms"/>
  </SamplingChannel>
  <QueuingChannel name="events" maxMessageSize="128B" depth="16" whenFull="drop">
    <Source partition="payload"/>
    <Destination partition="nav"/>
  </QueuingChannel>
  <Plan name="cruise" majorFrame="20ms">
    <Slot partition="nav" start="1ms" duration="5ms"/>
    <Slot partition="payload" duration="10ms"/>
  </Plan>
</System>
"""

# Plans, standbys and health rules.
MODES = """\
<System name="modes" board="qemu-virt" onFailure="reset-system" profile="development">
  <Partition name="nav" memory="1MiB">
    <Port name="attitude" kind="sampling" direction="source" maxMessageSize="64B"/>
    <Grant right="switch-plan" plans="safe"/>
    <Port name="events" kind="queuing" direction="destination"/>
  </Partition>
  <Partition name="spare" memory="1MiB"><!-- spare -->
  </Partition>
  <Partition name="log" memory="1MiB" watchdog="20ms">
    <Port name="events" kind="queuing" direction="source" depth="4"/>
  </Partition>
  <SamplingChannel name="attitude" maxMessageSize="64B">
    <Source partition="nav"/>
    <Source partition="spare"/>
    <Destination partition="spare" port="echo" interrupt="true"/>
  </SamplingChannel>
  <QueuingChannel name="events" maxMessageSize="8B" depth="4">
    <Source partition="log"/>
    <Destination partition="nav"/>
    <Destination partition="spare"/>
  </QueuingChannel>
  <Plan name="cruise" majorFrame="10ms">
    <Slot partition="nav" duration="5ms"/>
    <Slot partition="log" duration="5ms"/>
  </Plan>
  <Plan name="safe" majorFrame="10ms">
    <OnEntry partition="nav" action="halt"/>
    <Slot partition="spare" duration="5ms"/>
    <Slot partition="log" duration="4ms"/>
  </Plan>
  <On event="memory-violation" action="cold-restart" limit="3" within="1s" then="halt" plan="cruise"/>
  <Trace bufferSize="64KiB"/>
</System>
"""

# Several cores, and every scheduler.
CORES = """\
<System name="cores" board="qemu-virt">
  <Partition name="nav" memory="1MiB" vcpus="3"/>
  <Partition name="net" colors="0-3 8" memory="1MiB" vcpus="2"/>
  <Partition name="disk" memory="1MiB" vcpus="2" address="0x48000000"/>
  <Partition name="log" memory="1MiB" vcpus="3"/>
  <SamplingChannel name="fix" maxMessageSize="8B">
    <Source partition="nav"/>
    <Destination partition="nav" port="echo" vcpu="1" refreshPeriod="1ms"/>
  </SamplingChannel>
  <Plan name="cruise" majorFrame="10ms">
    <Slot partition="nav" duration="5ms"/>
    <Slot partition="nav" vcpu="1" core="1" duration="4ms"/>
  </Plan>
  <Core id="2" scheduler="dedicated">
    <Run partition="nav" vcpu="2"/>
  </Core>
  <Core id="3" scheduler="priority">
    <Run partition="net" priority="9" budget="1ms" period="2ms"/>
    <Run partition="disk" priority="5" budget="1.7ms" period="4ms"/>
    <Run partition="log" priority="0"/>
  </Core>
  <Core id="4" scheduler="deadline">
    <Run partition="net" vcpu="1" budget="3ms" period="5ms"/>
    <Run partition="disk" vcpu="1" budget="2ms" period="7ms"/>
  </Core>
  <Core id="5" scheduler="fair">
    <Run partition="log" vcpu="1" weight="3"/>
    <Run partition="log" vcpu="2"/>
  </Core>
  <Reserved address="0x70000000" size="1MiB"/>
</System>
"""

# A flow policy, and the partitions' labels.
POLICY = """\
<System name="policy" board="qemu-virt">
  <Partition name="high" memory="1MiB" secrecy="2" integrity="1" criticality="B"><!-- high --></Partition>
  <Partition name="guard" memory="1MiB" trusted="true" criticality="A"><!-- guard --></Partition>
  <Partition name="low" memory="1MiB" secrecy="1" integrity="1" criticality="D"><!-- low --></Partition>
  <Partition name="other" memory="1MiB"><!-- other --></Partition>
  <QueuingChannel name="drafts" maxMessageSize="8B" depth="4" whenFull="drop">
    <Source partition="high"/><Destination partition="guard"/>
  </QueuingChannel>
  <SamplingChannel name="released" maxMessageSize="8B">
    <Source partition="guard"/><Destination partition="low"/>
  </SamplingChannel>
  <FlowPolicy>
    <Allow from="high" to="guard"/>
    <Allow from="guard" to="low"/>
    <Forbid from="high" to="low" exceptVia="guard"/>
    <Conflict partitions="high other"/>
  </FlowPolicy>
  <Plan name="only" majorFrame="4ms">
    <Slot partition="high" duration="1ms"/><Slot partition="guard" duration="1ms"/>
    <Slot partition="low" duration="1ms"/><Slot partition="other" duration="1ms"/>
  </Plan>
</System>
"""

BOARD = (resources.BOARDS / "qemu-virt.xml").read_text()


def edited(text, *replacements):
    """`text` with the first occurrence of each old string replaced: old, new, old, new..."""
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    return text


def saved(folder, content, name="system.xml"):
    write_files(folder, {name: content})
    return folder / name


def model_of(folder, content):
    system, warnings = read_and_check(saved(folder, content))
    assert not warnings
    return system


def diagnose(folder, content):
    try:
        return read_and_check(saved(folder, content))[1]
    except DescriptionError as refusal:
        return refusal.diagnostics


def summary(diagnostics):
    return [(each.rule, each.location.line) for each in diagnostics]


DEVICES = """\
<System name="devices" board="qemu-virt">
  <Partition name="a" memory="1MiB" load="late" console="interactive">
    <Image file="Image" initrd="initrd" cmdline="quiet"/>
    <Device name="rtc" at="0x10000000"/>
  </Partition>
  <Partition name="b" memory="1MiB"><Code file="b.c" includes="inc" defines="X=1" flags="-O3" stackSize="8KiB"/>
    <Device address="0x0b000000" size="8KiB" interrupts="80 81" trigger="edge" compatible="acme,thing"
            unprotectedDma="accept-that-it-can-reach-all-memory" dma="true" dmaAddressBits="40" systemControl="refuse"/>
  </Partition>
  <SharedMemory name="frames" size="8KiB" address="0x50000000" cache="none" file="first.bin" keep="true">
    <Map partition="a" access="read-write" at="0x20000000"/>
    <Map partition="b" access="read"/>
  </SharedMemory>
  <Doorbell name="ready" from="a" to="b" minInterval="1ms"/>
  <Plan name="only" majorFrame="2ms">
    <Slot partition="a" duration="1ms"/>
    <Slot partition="b" duration="1ms"/>
  </Plan>
</System>
"""

# What a plan must achieve. A switch takes 100us, so that a slot of 2.1ms gives 2ms.
NEEDS = """\
<System name="needs" board="qemu-virt" switchTime="80.8us">
  <Partition name="sense" memory="1MiB"/>
  <Partition name="steer" memory="1MiB" slowdown="25%"/>
  <Partition name="log" memory="1MiB"/>
  <SamplingChannel name="raw" maxMessageSize="8B">
    <Source partition="sense"/><Destination partition="steer"/>
  </SamplingChannel>
  <QueuingChannel name="done" maxMessageSize="8B" depth="4">
    <Source partition="steer"/><Destination partition="log"/>
  </QueuingChannel>
  <Plan name="cruise" majorFrame="20ms">
    <Need partition="sense" period="10ms" budget="2ms" deadline="4ms" jitter="0ms" split="false"/>
    <Need partition="steer" period="20ms" budget="3.6ms" offset="1ms" core="0" vcpu="0"/>
    <Before first="sense" then="steer"/>
    <Apart partitions="sense log"/>
    <Chain channels="raw done" latency="37.9ms"/>
    <Slot partition="sense" start="0ms" duration="2.1ms"/>
    <Slot partition="steer" start="3ms" duration="4.1ms"/>
    <Slot partition="sense" start="10ms" duration="2.1ms"/>
    <Slot partition="log" core="1" start="5.1ms" duration="2.9ms"/>
  </Plan>
</System>
"""
