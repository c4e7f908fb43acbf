<!-- An interactive partition with two vCPUs. -->
<System name="terminal" board="qemu-virt">
  <Partition name="a" memory="256KiB" vcpus="2" console="interactive">
    <On event="application-error" action="warm-restart"/>
  </Partition>
  <Partition name="b" memory="256KiB"/>
  <Plan name="only" majorFrame="3ms">
    <Slot partition="a" duration="1ms"/>
    <Slot partition="a" vcpu="1" duration="1ms"/>
    <Slot partition="b" duration="1ms"/>
  </Plan>
</System>
