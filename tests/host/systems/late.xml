<!-- Partitions that load late. The first core is not used. -->
<System name="late" board="qemu-virt">
  <Partition name="a" memory="256KiB" load="late"><On event="hardware-fault" action="halt"/></Partition>
  <Partition name="b" memory="260KiB" load="late"><On event="hardware-fault" action="reset-system"/></Partition>
  <Plan name="only" majorFrame="3ms">
    <Slot partition="a" core="1" duration="1ms"/>
    <Slot partition="b" core="1" duration="1ms"/>
  </Plan>
</System>
