<!-- A queue with more standbys than one step tells of a message. -->
<System name="understudies" board="qemu-virt">
  <Partition name="a" memory="256KiB">
    <Grant right="switch-plan" plans="with-b with-c with-d with-e with-f with-g with-h with-i"/>
  </Partition>
  <Partition name="b" memory="256KiB"/>
  <Partition name="c" memory="256KiB"/>
  <Partition name="d" memory="256KiB"/>
  <Partition name="e" memory="256KiB"/>
  <Partition name="f" memory="256KiB"/>
  <Partition name="g" memory="256KiB"/>
  <Partition name="h" memory="256KiB"/>
  <Partition name="i" memory="256KiB"/>
  <QueuingChannel name="queue" maxMessageSize="8B" depth="2">
    <Source partition="a"/>
    <Destination partition="b" interrupt="true"/>
    <Destination partition="c" interrupt="true"/>
    <Destination partition="d" interrupt="true"/>
    <Destination partition="e" interrupt="true"/>
    <Destination partition="f" interrupt="true"/>
    <Destination partition="g" interrupt="true"/>
    <Destination partition="h" interrupt="true"/>
    <Destination partition="i" interrupt="true"/>
  </QueuingChannel>
  <Plan name="with-b" majorFrame="3ms">
    <Slot partition="a" duration="1ms"/>
    <Slot partition="b" duration="1ms"/>
  </Plan>
  <Plan name="with-c" majorFrame="3ms">
    <Slot partition="a" duration="1ms"/>
    <Slot partition="c" duration="1ms"/>
  </Plan>
  <Plan name="with-d" majorFrame="3ms">
    <Slot partition="a" duration="1ms"/>
    <Slot partition="d" duration="1ms"/>
  </Plan>
  <Plan name="with-e" majorFrame="3ms">
    <Slot partition="a" duration="1ms"/>
    <Slot partition="e" duration="1ms"/>
  </Plan>
  <Plan name="with-f" majorFrame="3ms">
    <Slot partition="a" duration="1ms"/>
    <Slot partition="f" duration="1ms"/>
  </Plan>
  <Plan name="with-g" majorFrame="3ms">
    <Slot partition="a" duration="1ms"/>
    <Slot partition="g" duration="1ms"/>
  </Plan>
  <Plan name="with-h" majorFrame="3ms">
    <Slot partition="a" duration="1ms"/>
    <Slot partition="h" duration="1ms"/>
  </Plan>
  <Plan name="with-i" majorFrame="3ms">
    <Slot partition="a" duration="1ms"/>
    <Slot partition="i" duration="1ms"/>
  </Plan>
</System>
