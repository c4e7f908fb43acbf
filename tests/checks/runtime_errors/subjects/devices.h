/* kernel/devices, kernel/decoding and kernel/input */

CONTRACT(devices_read)
{
	REQUIRES(IS_SIZE(size));
	OBJECT(value);
	CALL;
	CHANGES(*value);
}

CONTRACT(devices_write)
{
	REQUIRES(IS_SIZE(size));
	CALL;
}

FAULT(in_console, "< 0x1000", "<= 0x1000");
FAULT(devices_write, "size < sizeof(value)", "size <= sizeof(value)");

/* ---- Decoded accesses ---- */

#define IS_ACCESS(access) (IS_SIZE((access).size) && (access).count >= 1 && (access).count <= 2)

CONTRACT(decode_access)
{
	OBJECT(decoded);
	CALL;
	CHANGES(*decoded);
	ENSURES(!result || IS_ACCESS(decoded->access));
}

CONTRACT(decoding_perform)
{
	OBJECT(access);
	REQUIRES(IS_ACCESS(*access));
	CALL;
}

#if PROFILE_HAS_DECODING

FAULT(signed_field, "(int64_t)(instruction <<", "((int64_t)instruction <<");

INVARIANT(vcpu, pending_work, has_pending_access)
{
	HOLDS(!work_has(vcpu, WORK(ACCESS)) || IS_ACCESS(vcpu->pending_access.access));
}

CONTRACT(decoding_step)
{
	REQUIRES(IS_ACCESS(vcpu->pending_access.access));
	CALL;
	ENSURES(IS_ACCESS(vcpu->pending_access.access));
}

FAULT(perform_next, "number < ", "number <= ");

#endif

/* ---- Typed input ---- */

#if PROFILE_HAS_INPUT

LOOP(input_receive, 1)
{
}

FAULT(input_take, "input->typed_taken % 32", "input->typed_taken % 33");

#endif
