<!-- Two cyclic cores and a dedicated one, with four plans. -->
<System name="plans" board="qemu-virt">
  <Partition name="a" memory="32KiB"/>
  <Partition name="b" memory="32KiB">
    <Grant right="switch-plan" plans="plan0 plan1 plan2 plan3"/>
    <On event="memory-violation" action="switch-plan" plan="plan1"/>
  </Partition>
  <Partition name="c" memory="32KiB"/>
  <Core id="2" scheduler="dedicated"><Run partition="c"/></Core>
  <Plan name="plan0" majorFrame="10ms">
    <Slot partition="a" core="0" start="0ms" duration="10ms"/>
    <Slot partition="b" core="1" start="0ms" duration="10ms"/>
  </Plan>
  <Plan name="plan1" majorFrame="10ms">
    <OnEntry partition="a" action="warm-restart"/>
    <Slot partition="a" core="0" start="0ms" duration="10ms"/>
    <Slot partition="b" core="1" start="0ms" duration="10ms"/>
  </Plan>
  <Plan name="plan2" majorFrame="10ms">
    <OnEntry partition="c" action="warm-restart"/>
    <Slot partition="a" core="0" start="0ms" duration="10ms"/>
    <Slot partition="b" core="1" start="0ms" duration="10ms"/>
  </Plan>
  <Plan name="plan3" majorFrame="10ms">
    <Slot partition="a" core="0" start="0ms" duration="10ms"/>
    <Slot partition="b" core="1" start="0ms" duration="10ms"/>
  </Plan>
</System>
