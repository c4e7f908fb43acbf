<!-- Core 1 sets up a's device, and with it the vCPU that core 0 has. -->
<System name="start" board="qemu-virt">
  <Partition name="a" memory="32KiB" vcpus="2">
    <Device name="sensor" address="0x0c000000" size="4KiB" interrupts="40"/>
  </Partition>
  <Plan name="only" majorFrame="10ms">
    <Slot partition="a" core="1" start="0ms" duration="10ms"/>
    <Slot partition="a" vcpu="1" core="0" start="0ms" duration="10ms"/>
  </Plan>
</System>
