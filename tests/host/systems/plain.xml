<!-- For a variant whose board has PCI with no SMMU before it. -->
<System name="plain" board="qemu-virt">
  <On event="application-error" action="warm-restart"/>
  <On event="illegal-instruction" action="halt-system"/>
  <Partition name="a" memory="256KiB">
    <Device name="sensor" address="0x0c000000" size="4KiB" dma="false" interrupts="40"/>
  </Partition>
  <Partition name="b" memory="256KiB">
    <Device name="edu" unprotectedDma="accept-that-it-can-reach-all-memory"/>
  </Partition>
  <Plan name="only" majorFrame="3ms">
    <Slot partition="a" duration="1ms"/>
    <Slot partition="b" duration="1ms"/>
  </Plan>
</System>
