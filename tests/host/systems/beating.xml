<!-- For a variant whose board has a watchdog, which a fair core feeds. -->
<System name="beating" board="qemu-virt">
  <HardwareWatchdog timeout="100ms"/>
  <Partition name="a" memory="256KiB"/>
  <Partition name="b" memory="256KiB"/>
  <Core id="0" scheduler="fair"><Run partition="a"/><Run partition="b"/></Core>
</System>
