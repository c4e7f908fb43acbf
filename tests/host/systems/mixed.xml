<!-- a follows the plans, and notifies partitions on a core with priorities and on a dedicated one. -->
<System name="mixed" board="qemu-virt">
  <Partition name="a" memory="256KiB">
    <Grant right="switch-plan" plans="first second"/>
    <Grant right="read-health-log"/>
  </Partition>
  <Partition name="b" memory="256KiB" vcpus="2" notificationInterval="500us"/>
  <Partition name="c" memory="256KiB" notificationInterval="500us">
    <Device name="sensor" address="0x0c000000" size="4KiB" dma="false"/>
    <On event="application-error" action="ignore"/>
  </Partition>
  <Partition name="d" memory="256KiB"/>
  <QueuingChannel name="to-b" maxMessageSize="8B" depth="8">
    <Source partition="a"/>
    <Destination partition="b" vcpu="1" interrupt="true"/>
  </QueuingChannel>
  <QueuingChannel name="to-c" maxMessageSize="8B" depth="8">
    <Source partition="a"/>
    <Destination partition="c" interrupt="true"/>
  </QueuingChannel>
  <Doorbell name="bell" from="a" to="c"/>
  <Doorbell name="back" from="c" to="a" minInterval="500us"/>
  <Core id="1" scheduler="priority">
    <Run partition="b" vcpu="1" priority="3"/>
    <Run partition="b" priority="2"/>
    <Run partition="d" priority="1"/>
  </Core>
  <Core id="2" scheduler="dedicated"><Run partition="c"/></Core>
  <Plan name="first" majorFrame="3ms"><Slot partition="a" core="0" duration="2ms"/></Plan>
  <Plan name="second" majorFrame="3ms">
    <OnEntry partition="b" action="warm-restart"/>
    <OnEntry partition="c" action="halt"/>
    <Slot partition="a" core="0" duration="2ms"/>
  </Plan>
</System>
