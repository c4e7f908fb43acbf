<!-- For a variant whose board has PCI behind an SMMU. -->
<System name="functions" board="qemu-virt">
  <Partition name="a" memory="256KiB">
    <Device name="edu"/>
    <Grant right="reset-system"/>
    <On event="dma-violation" action="propagate"/>
    <On event="hardware-fault" action="propagate"/>
  </Partition>
  <Partition name="b" memory="256KiB">
    <Device name="e1000e"/>
    <Device name="nvme"/>
    <On event="dma-violation" action="warm-restart"/>
  </Partition>
  <Partition name="c" memory="256KiB"><Device name="virtio-blk"/></Partition>
  <Plan name="only" majorFrame="3ms">
    <Slot partition="a" duration="1ms"/>
    <Slot partition="b" duration="1ms"/>
    <Slot partition="c" duration="1ms"/>
  </Plan>
</System>
