<!-- One channel with two destinations, within the minimal profile. -->
<System name="fanout" board="qemu-virt">
  <Partition name="a" memory="256KiB"/>
  <Partition name="b" memory="256KiB"/>
  <Partition name="c" memory="256KiB"/>
  <SamplingChannel name="sample" maxMessageSize="8B">
    <Source partition="a"/>
    <Destination partition="b"/>
    <Destination partition="c"/>
  </SamplingChannel>
  <Plan name="only" majorFrame="3ms">
    <Slot partition="a" duration="1ms"/>
    <Slot partition="b" duration="1ms"/>
    <Slot partition="c" duration="1ms"/>
  </Plan>
</System>
