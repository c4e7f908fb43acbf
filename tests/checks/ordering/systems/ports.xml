<!-- a has core 0. On core 1, b has two slots with one of c's between them. -->
<System name="ports" board="qemu-virt">
  <Partition name="a" memory="32KiB">
    <Grant right="read-health-log"/>
    <Grant right="halt-system"/>
  </Partition>
  <Partition name="b" memory="32KiB" notificationInterval="200us">
    <Grant right="halt-system"/>
    <On event="memory-violation" action="halt"/>
    <On event="illegal-instruction" action="warm-restart"/>
  </Partition>
  <Partition name="c" memory="32KiB"/>
  <SamplingChannel name="sample" maxMessageSize="8B">
    <Source partition="a"/>
    <Destination partition="b"/>
  </SamplingChannel>
  <QueuingChannel name="queue" maxMessageSize="8B" depth="1">
    <Source partition="a"/>
    <Destination partition="b"/>
  </QueuingChannel>
  <QueuingChannel name="lossy" maxMessageSize="8B" depth="1" whenFull="drop">
    <Source partition="a"/>
    <Destination partition="b"/>
  </QueuingChannel>
  <QueuingChannel name="urgent" maxMessageSize="8B" depth="4">
    <Source partition="a"/>
    <Destination partition="b" interrupt="true"/>
  </QueuingChannel>
  <Doorbell name="throttled" from="a" to="b"/>
  <Doorbell name="direct" from="a" to="b" minInterval="500us"/>
  <Plan name="only" majorFrame="10ms">
    <Slot partition="a" core="0" start="0ms" duration="10ms"/>
    <Slot partition="b" core="1" start="0ms" duration="4ms"/>
    <Slot partition="c" core="1" start="4ms" duration="1ms"/>
    <Slot partition="b" core="1" start="5ms" duration="5ms"/>
  </Plan>
</System>
