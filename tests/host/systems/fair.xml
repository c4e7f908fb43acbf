<!-- b has three times the weight of a. -->
<System name="fair" board="qemu-virt">
  <Partition name="a" memory="256KiB"/>
  <Partition name="b" memory="256KiB"/>
  <Core id="0" scheduler="fair">
    <Run partition="a"/>
    <Run partition="b" weight="3"/>
  </Core>
</System>
