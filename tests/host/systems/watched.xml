<!-- b's watchdog restarts it. -->
<System name="watched" board="qemu-virt">
  <Partition name="a" memory="256KiB"/>
  <Partition name="b" memory="256KiB" watchdog="10ms"><On event="deadline-miss" action="warm-restart"/></Partition>
  <Plan name="only" majorFrame="3ms">
    <Slot partition="a" duration="1ms"/>
    <Slot partition="b" duration="1ms"/>
  </Plan>
</System>
