<!-- For a variant whose board has a watchdog. -->
<System name="fed" board="qemu-virt">
  <HardwareWatchdog timeout="100ms"/>
  <Partition name="a" memory="256KiB"/>
  <Plan name="only" majorFrame="3ms"><Slot partition="a" duration="1ms"/></Plan>
</System>
