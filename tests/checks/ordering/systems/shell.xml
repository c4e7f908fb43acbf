<!-- An interactive partition with a watchdog, and a vCPU on each of two cores. -->
<System name="shell" board="qemu-virt">
  <Partition name="a" memory="32KiB" vcpus="2" console="interactive" watchdog="100ms"/>
  <Plan name="only" majorFrame="10ms">
    <Slot partition="a" core="0" start="0ms" duration="10ms"/>
    <Slot partition="a" vcpu="1" core="1" start="0ms" duration="10ms"/>
  </Plan>
</System>
