/* kernel/smp, kernel/vcpus and kernel/heartbeat */

#if PROFILE_HAS_SMP
CONTRACT(smp_start)
{
	REQUIRES(index < CONFIG_MAX_CORES && IS_IN_USE(index));
	CALL;
}

CONTRACT(smp_stop_self)
{
	CALL;
	ENSURES(false);
}
#endif

#if PROFILE_HAS_VCPUS
CONTRACT(vcpu_request)
{
	REQUIRES((unsigned)request <= REQUEST_COMPANION);
	REQUIRES(request != REQUEST_COMPANION ||
		 (HAS_COMPANION(caller) && sibling->partition == caller->partition));
	CALL;
}
#endif

#if PROFILE_HAS_COMPANION
/* A vCPU's requests. Only its own partition makes or takes this one. */
SHARED(anonymous, each)
{
	HOLDS(value == 0 || OFFSET_OF(place) != REQUEST_COMPANION || the_partition_has_companion);
}
#endif

#if BOARD_WATCHDOG_COUNT != 0
CONTRACT(heartbeat_in_frame)
{
	REQUIRES(core < SMP_MOST_CORES);
	CALL;
}

CONTRACT(heartbeat_in_choice)
{
	REQUIRES(core < SMP_MOST_CORES);
	CALL;
}

FAULT(heartbeat_in_choice, "period == 0", "period == 1");
#endif
