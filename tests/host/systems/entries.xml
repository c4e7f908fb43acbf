<!-- Both of b's vCPUs meet a change of plan at the same instant. The second core begins with a gap. -->
<System name="entries" board="qemu-virt">
  <Partition name="a" memory="256KiB">
    <Grant right="switch-plan" plans="first halting restarting"/>
    <Grant right="halt-system"/>
    <Grant right="read-health-log"/>
  </Partition>
  <Partition name="b" memory="256KiB" vcpus="2"/>
  <Plan name="first" majorFrame="3ms">
    <Slot partition="a" core="0" duration="1ms"/>
    <Slot partition="b" core="0" duration="1ms"/>
    <Slot partition="b" vcpu="1" core="1" start="1ms" duration="1ms"/>
  </Plan>
  <Plan name="halting" majorFrame="3ms">
    <OnEntry partition="b" action="halt"/>
    <Slot partition="a" core="0" duration="1ms"/>
    <Slot partition="b" core="0" duration="1ms"/>
    <Slot partition="b" vcpu="1" core="1" start="1ms" duration="1ms"/>
  </Plan>
  <Plan name="restarting" majorFrame="3ms">
    <OnEntry partition="b" action="warm-restart"/>
    <Slot partition="a" core="0" duration="1ms"/>
    <Slot partition="b" core="0" duration="1ms"/>
    <Slot partition="b" vcpu="1" core="1" start="1ms" duration="1ms"/>
  </Plan>
</System>
