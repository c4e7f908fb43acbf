<!-- a has a device, one vCPU on core 0, and two on core 1. Each gives up its core for a while. -->
<System name="devices" board="qemu-virt">
  <Partition name="a" memory="32KiB" vcpus="3">
    <Device name="sensor" address="0x0c000000" size="4KiB" interrupts="40"/>
  </Partition>
  <Partition name="b" memory="32KiB"/>
  <Partition name="c" memory="32KiB"/>
  <Plan name="only" majorFrame="10ms">
    <Slot partition="a" core="0" start="0ms" duration="4ms"/>
    <Slot partition="b" core="0" start="4ms" duration="1ms"/>
    <Slot partition="a" core="0" start="5ms" duration="5ms"/>
    <Slot partition="a" vcpu="1" core="1" start="0ms" duration="7ms"/>
    <Slot partition="c" core="1" start="7ms" duration="1ms"/>
    <Slot partition="a" vcpu="1" core="1" start="8ms" duration="1ms"/>
    <Slot partition="a" vcpu="2" core="1" start="9ms" duration="1ms"/>
  </Plan>
</System>
