<!-- Two partitions with a core each. No timer would make up for a core that missed the other's end. -->
<System name="dedicated" board="qemu-virt">
  <On event="memory-violation" action="halt"/>
  <On event="hardware-fault" action="halt"/>
  <On event="illegal-instruction" action="warm-restart"/>
  <Partition name="a" memory="32KiB"/>
  <Partition name="b" memory="32KiB"/>
  <Core id="0" scheduler="dedicated"><Run partition="a"/></Core>
  <Core id="1" scheduler="dedicated"><Run partition="b"/></Core>
</System>
