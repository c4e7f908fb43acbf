<!-- Small trace buffers, on a cyclic core and on one with priorities. a's last interrupt lies in a second bank. -->
<System name="traced" board="qemu-virt">
  <Trace bufferSize="4KiB"/>
  <Partition name="a" memory="256KiB">
    <Device name="many" address="0x0c000000" size="4KiB" dma="false" trigger="edge" interrupts="
      40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64 65 66 67 68 69 70 200"/>
    <Grant right="halt-system"/>
    <Grant right="switch-plan" plans="second"/>
    <On event="application-error" action="ignore"/>
  </Partition>
  <Partition name="b" memory="256KiB"><On event="hardware-fault" action="warm-restart"/></Partition>
  <Partition name="c" memory="256KiB"/>
  <QueuingChannel name="queue" maxMessageSize="8B" depth="1">
    <Source partition="a"/>
    <Destination partition="b"/>
  </QueuingChannel>
  <Core id="1" scheduler="priority"><Run partition="c" priority="1"/></Core>
  <Plan name="first" majorFrame="3ms">
    <Slot partition="a" core="0" duration="1ms"/>
    <Slot partition="b" core="0" duration="1ms"/>
  </Plan>
  <Plan name="second" majorFrame="3ms"><Slot partition="a" core="0" duration="1ms"/></Plan>
</System>
