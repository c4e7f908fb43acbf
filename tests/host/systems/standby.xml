<!-- c stands by for b, as the source of a sample with two destinations. a's queues drop, or lead nowhere. -->
<System name="standby" board="qemu-virt">
  <Partition name="a" memory="256KiB">
    <Grant right="switch-plan" plans="nominal backup"/>
    <Port name="in0" kind="sampling" direction="destination" maxMessageSize="8B"/>
    <Port name="in1" kind="sampling" direction="destination" maxMessageSize="8B"/>
    <Port name="lossy" kind="queuing" direction="source" maxMessageSize="8B" depth="2"/>
    <Port name="unheard" kind="queuing" direction="source" maxMessageSize="8B" depth="1"/>
  </Partition>
  <Partition name="b" memory="256KiB"/>
  <Partition name="c" memory="256KiB"/>
  <SamplingChannel name="sample" maxMessageSize="8B">
    <Source partition="b"/>
    <Source partition="c"/>
    <Destination partition="a" port="in0"/>
    <Destination partition="a" port="in1"/>
  </SamplingChannel>
  <QueuingChannel name="lossy" maxMessageSize="8B" depth="2" whenFull="drop">
    <Source partition="a"/>
    <Destination partition="b" port="tail"/>
  </QueuingChannel>
  <Plan name="nominal" majorFrame="3ms">
    <Slot partition="b" duration="1ms"/>
    <Slot partition="a" duration="1ms"/>
  </Plan>
  <Plan name="backup" majorFrame="3ms">
    <Slot partition="c" duration="1ms"/>
    <Slot partition="a" duration="1ms"/>
  </Plan>
</System>
