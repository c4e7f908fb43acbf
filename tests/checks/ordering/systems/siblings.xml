<!-- a has a vCPU on each of two cores. The second gives up its core for one of b's slots. -->
<System name="siblings" board="qemu-virt">
  <Partition name="a" memory="32KiB" vcpus="2">
    <Grant right="read-health-log"/>
    <On event="illegal-instruction" action="warm-restart"/>
  </Partition>
  <Partition name="b" memory="32KiB"/>
  <QueuingChannel name="urgent" maxMessageSize="8B" depth="4">
    <Source partition="a" port="out"/>
    <Destination partition="a" vcpu="1" interrupt="true"/>
  </QueuingChannel>
  <Plan name="only" majorFrame="10ms">
    <Slot partition="a" core="0" start="0ms" duration="10ms"/>
    <Slot partition="a" vcpu="1" core="1" start="0ms" duration="4ms"/>
    <Slot partition="b" core="1" start="4ms" duration="1ms"/>
    <Slot partition="a" vcpu="1" core="1" start="5ms" duration="5ms"/>
  </Plan>
</System>
