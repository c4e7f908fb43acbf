<!-- Time to spare in each switch, which the kernel sleeps through. -->
<System name="roomy" board="qemu-virt" switchTime="100us">
  <Partition name="a" memory="256KiB"/>
  <Plan name="only" majorFrame="3ms"><Slot partition="a" duration="1ms"/></Plan>
</System>
