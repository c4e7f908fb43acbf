<!-- For a variant whose board has an SMMU of its own. a and c have devices behind it, and run on different cores. -->
<System name="streams" board="qemu-virt">
  <On event="application-error" action="cold-restart"/>
  <Partition name="a" memory="256KiB" vcpus="2">
    <Device name="first" address="0x0c000000" size="4KiB" streams="0x10" drainTime="2ms"/>
  </Partition>
  <Partition name="b" memory="256KiB"/>
  <Partition name="c" memory="256KiB">
    <Device name="second" address="0x0c001000" size="4KiB" streams="0x11" drainTime="2ms"/>
  </Partition>
  <Core id="1" scheduler="dedicated"><Run partition="c"/></Core>
  <Plan name="only" majorFrame="3ms">
    <Slot partition="a" core="0" duration="1ms"/>
    <Slot partition="a" vcpu="1" core="0" duration="1ms"/>
    <Slot partition="b" core="0" duration="1ms"/>
  </Plan>
</System>
