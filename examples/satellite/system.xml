<?xml version="1.0" encoding="UTF-8"?>
<!-- A satellite's computer. Its payload fails once, and attitude control goes through safe mode without a late cycle. -->
<System name="satellite" board="qemu-virt">
  <Partition name="sensor" memory="128KiB" watchdog="6ms">
    <Code file="sensor.c"/>
    <Device name="gpio"/>
  </Partition>
  <Partition name="attitude" memory="128KiB" watchdog="6ms">
    <Code file="attitude.c"/>
  </Partition>
  <Partition name="wheels" memory="128KiB" watchdog="6ms">
    <Code file="wheels.c"/>
  </Partition>
  <Partition name="supervisor" memory="128KiB">
    <Code file="supervisor.c"/>
    <Grant right="read-health-log"/>
    <Grant right="switch-plan" plans="nominal safe"/>
    <Grant right="halt-system"/>
  </Partition>
  <Partition name="mission" memory="256KiB">
    <Code file="mission.c"/>
  </Partition>
  <Partition name="payload" memory="128KiB">
    <Code file="payload.c"/>
  </Partition>
  <Partition name="logger" memory="128KiB">
    <Code file="logger.c"/>
  </Partition>
  <Partition name="io" memory="512KiB">
    <!-- No SMMU stands before virtio-mmio, so the server is trusted with all memory. The logger is not. -->
    <Device name="virtio" unprotectedDma="accept-that-it-can-reach-all-memory"/>
    <IoServer device="virtio" burst="40ms">
      <Client partition="logger" ring="ring" requestDoorbell="request" replyDoorbell="reply"
              diskOffset="0B" diskSize="1MiB" bytesPerSecond="64KiB" requestsPerSecond="100"/>
    </IoServer>
  </Partition>

  <SamplingChannel name="angle" maxMessageSize="16B">
    <Source partition="sensor"/>
    <Destination partition="attitude"/>
  </SamplingChannel>
  <SamplingChannel name="target" maxMessageSize="4B">
    <Source partition="mission"/>
    <Destination partition="attitude"/>
  </SamplingChannel>
  <SamplingChannel name="torque" maxMessageSize="16B">
    <Source partition="attitude"/>
    <Destination partition="wheels"/>
  </SamplingChannel>
  <!-- This stands in for the satellite's motion, which the wheels cause and the sensor sees. -->
  <SamplingChannel name="motion" maxMessageSize="4B">
    <Source partition="wheels"/>
    <Destination partition="sensor"/>
  </SamplingChannel>
  <SamplingChannel name="status" maxMessageSize="32B">
    <Source partition="wheels"/>
    <Destination partition="supervisor"/>
  </SamplingChannel>
  <QueuingChannel name="events" maxMessageSize="64B" depth="8">
    <Source partition="supervisor"/>
    <Destination partition="logger"/>
  </QueuingChannel>

  <SharedMemory name="ring" size="52KiB">
    <Map partition="io" access="read-write"/>
    <Map partition="logger" access="read-write"/>
  </SharedMemory>
  <Doorbell name="request" from="logger" to="io"/>
  <Doorbell name="reply" from="io" to="logger"/>

  <Plan name="nominal" majorFrame="20ms">
    <OnEntry partition="payload" action="cold-restart"/>
    <Need partition="sensor" period="5ms" budget="300us" jitter="0us" core="0"/>
    <Need partition="attitude" period="5ms" budget="1ms" jitter="0us" deadline="2ms" core="0"/>
    <Need partition="wheels" period="5ms" budget="200us" jitter="0us" core="0"/>
    <Need partition="supervisor" period="10ms" budget="500us" core="0"/>
    <Need partition="mission" period="20ms" budget="3ms" core="0"/>
    <Need partition="payload" period="20ms" budget="4ms" core="0"/>
    <Need partition="logger" period="20ms" budget="1ms" core="0"/>
    <Need partition="io" period="20ms" budget="1ms" core="0"/>
    <Before first="sensor" then="attitude"/>
    <Before first="attitude" then="wheels"/>
    <Chain channels="angle torque" latency="2ms"/>
    <Slot partition="sensor" start="0ms" duration="336us"/>
    <Slot partition="attitude" start="336us" duration="1.036ms"/>
    <Slot partition="wheels" start="1.372ms" duration="236us"/>
    <Slot partition="mission" start="1.608ms" duration="3.036ms"/>
    <Slot partition="sensor" start="5ms" duration="336us"/>
    <Slot partition="attitude" start="5.336ms" duration="1.036ms"/>
    <Slot partition="wheels" start="6.372ms" duration="236us"/>
    <Slot partition="supervisor" start="6.608ms" duration="536us"/>
    <Slot partition="payload" start="7.144ms" duration="680us"/>
    <Slot partition="logger" start="7.824ms" duration="1.036ms"/>
    <Slot partition="io" start="8.86ms" duration="1.036ms"/>
    <Slot partition="sensor" start="10ms" duration="336us"/>
    <Slot partition="attitude" start="10.336ms" duration="1.036ms"/>
    <Slot partition="wheels" start="11.372ms" duration="236us"/>
    <Slot partition="payload" start="11.608ms" duration="3.392ms"/>
    <Slot partition="sensor" start="15ms" duration="336us"/>
    <Slot partition="attitude" start="15.336ms" duration="1.036ms"/>
    <Slot partition="wheels" start="16.372ms" duration="236us"/>
    <Slot partition="supervisor" start="16.608ms" duration="536us"/>
  </Plan>
  <Plan name="safe" majorFrame="20ms">
    <Need partition="sensor" period="5ms" budget="300us" jitter="0us" core="0"/>
    <Need partition="attitude" period="5ms" budget="1ms" jitter="0us" deadline="2ms" core="0"/>
    <Need partition="wheels" period="5ms" budget="200us" jitter="0us" core="0"/>
    <Need partition="supervisor" period="10ms" budget="500us" core="0"/>
    <Need partition="logger" period="20ms" budget="1ms" core="0"/>
    <Need partition="io" period="20ms" budget="1ms" core="0"/>
    <Before first="sensor" then="attitude"/>
    <Before first="attitude" then="wheels"/>
    <Chain channels="angle torque" latency="2ms"/>
    <Slot partition="sensor" start="0ms" duration="336us"/>
    <Slot partition="attitude" start="336us" duration="1.036ms"/>
    <Slot partition="wheels" start="1.372ms" duration="236us"/>
    <Slot partition="sensor" start="5ms" duration="336us"/>
    <Slot partition="attitude" start="5.336ms" duration="1.036ms"/>
    <Slot partition="wheels" start="6.372ms" duration="236us"/>
    <Slot partition="supervisor" start="6.608ms" duration="536us"/>
    <Slot partition="logger" start="7.824ms" duration="1.036ms"/>
    <Slot partition="io" start="8.86ms" duration="1.036ms"/>
    <Slot partition="sensor" start="10ms" duration="336us"/>
    <Slot partition="attitude" start="10.336ms" duration="1.036ms"/>
    <Slot partition="wheels" start="11.372ms" duration="236us"/>
    <Slot partition="sensor" start="15ms" duration="336us"/>
    <Slot partition="attitude" start="15.336ms" duration="1.036ms"/>
    <Slot partition="wheels" start="16.372ms" duration="236us"/>
    <Slot partition="supervisor" start="16.608ms" duration="536us"/>
  </Plan>
</System>
