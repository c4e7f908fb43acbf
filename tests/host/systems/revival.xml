<!-- a's watchdog brings it back after it has returned from main. -->
<System name="revival" board="qemu-virt">
  <Partition name="a" memory="256KiB" watchdog="7ms">
    <On event="deadline-miss" action="warm-restart"/>
  </Partition>
  <Partition name="b" memory="256KiB"/>
  <Plan name="only" majorFrame="3ms">
    <Slot partition="a" duration="1ms"/>
    <Slot partition="b" duration="1ms"/>
  </Plan>
</System>
