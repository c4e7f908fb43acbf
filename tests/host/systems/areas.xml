<!-- Memory areas of each kind, time to spare in each switch, and a frame with half a tick over. -->
<System name="areas" board="qemu-virt" switchTime="50us">
  <On event="memory-violation" action="propagate"/>
  <On event="illegal-instruction" action="propagate"/>
  <On event="hardware-fault" action="propagate"/>
  <Partition name="a" memory="256KiB" vcpus="2">
    <Image file="program.bin"/>
    <MemoryArea name="rom" at="0x10000" size="8KiB" access="read"/>
    <MemoryArea name="flash" at="0x20000" size="8KiB" access="read-ignore-writes" execute="false"/>
    <MemoryArea name="ocm" at="0x50000000" size="8KiB"/>
    <Grant right="reset-system"/>
  </Partition>
  <Partition name="b" memory="256KiB"/>
  <SharedMemory name="unkept" size="4KiB"><Map partition="a" access="read-write"/></SharedMemory>
  <Plan name="only" majorFrame="3000008ns">
    <Slot partition="a" duration="1ms"/>
    <Slot partition="b" duration="1ms"/>
    <Slot partition="a" vcpu="1" duration="500us"/>
  </Plan>
</System>
