<!-- a's second period begins while b runs. -->
<System name="deadline" board="qemu-virt">
  <Partition name="a" memory="256KiB"/>
  <Partition name="b" memory="256KiB"/>
  <Core id="0" scheduler="deadline">
    <Run partition="a" budget="300us" period="1ms"/>
    <Run partition="b" budget="1ms" period="2ms"/>
  </Core>
</System>
