<!-- As pair.xml under a flow policy, with a core of priorities and a companion. -->
<System name="padded" board="qemu-virt">
  <Partition name="a" memory="256KiB"><On event="application-error" action="ignore"/></Partition>
  <Partition name="b" memory="256KiB"/>
  <Partition name="c" memory="256KiB"/>
  <Partition name="d" memory="256KiB"><Virtio><Console/></Virtio></Partition>
  <FlowPolicy/>
  <Core id="1" scheduler="priority"><Run partition="c" priority="1"/></Core>
  <Plan name="only" majorFrame="3ms">
    <Slot partition="a" core="0" duration="1ms"/>
    <Slot partition="b" core="0" duration="1ms"/>
    <Slot partition="d" core="0" duration="500us"/>
  </Plan>
</System>
