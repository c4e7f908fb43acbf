<!-- Three priorities on the first core, of which the highest has a budget. d has one too, alone on its core. -->
<System name="priority" board="qemu-virt">
  <On event="application-error" action="cold-restart"/>
  <Partition name="a" memory="256KiB"/>
  <Partition name="b" memory="256KiB">
    <Device name="sensor" address="0x0c000000" size="4KiB" dma="false" interrupts="40"/>
  </Partition>
  <Partition name="c" memory="256KiB"/>
  <Partition name="d" memory="256KiB"/>
  <QueuingChannel name="down" maxMessageSize="8B" depth="2">
    <Source partition="a"/>
    <Destination partition="c" interrupt="true"/>
  </QueuingChannel>
  <SamplingChannel name="up" maxMessageSize="8B">
    <Source partition="c"/>
    <Destination partition="a" interrupt="true"/>
    <Destination partition="b"/>
  </SamplingChannel>
  <Core id="0" scheduler="priority">
    <Run partition="a" priority="3" budget="200us" period="1ms"/>
    <Run partition="b" priority="2"/>
    <Run partition="c" priority="1"/>
  </Core>
  <Core id="1" scheduler="priority"><Run partition="d" priority="1" budget="900us" period="1ms"/></Core>
</System>
