#include "arch/registers.h"
#include "areas/areas.h"
#include "calls/calls.h"
#include "health/health.h"
#include "interrupts/interrupts.h"
#include "object/partition.h"
#include "partitions/partitions.h"
#include "vcpus/vcpus.h"
#include <psci_functions.h>
#include <speculation.h>
#include <trng.h>
#include <wcet.h>

#define PSCI_1_1 0x10001
#define NO_TRUSTED_OS 2
#define SYSTEM_WARM_RESET 0U

#define PSCI_SUCCESS 0
#define PSCI_INVALID_PARAMETERS (-2)
#define PSCI_ALREADY_ON (-4)
#define PSCI_ON_PENDING (-5)
#define PSCI_INVALID_ADDRESS (-9)

#define WITH_64_BIT_FORM (BIT(PSCI_CPU_SUSPEND) | BIT(PSCI_CPU_ON) | BIT(PSCI_AFFINITY_INFO))
#define IMPLEMENTED                                                                               \
	(WITH_64_BIT_FORM | BIT(PSCI_VERSION) | BIT(PSCI_CPU_OFF) | BIT(PSCI_MIGRATE_INFO_TYPE) | \
	 BIT(PSCI_SYSTEM_OFF) | BIT(PSCI_SYSTEM_RESET) | BIT(PSCI_FEATURES))

FOR_ASSEMBLY const uint32_t psci_constant_answers[PSCI_FUNCTION_COUNT] = {
	[PSCI_VERSION] = PSCI_1_1,
	[PSCI_MIGRATE_INFO_TYPE] = NO_TRUSTED_OS,
};

static uint32_t number_of(uint32_t function)
{
	return (function & ~(uint32_t)PSCI_64_BIT) - PSCI_BASE;
}

static bool is_implemented(const struct vcpu *caller, uint32_t function)
{
	/* Linux's command line keeps this one for a panic. From another guest it would be no failure. */
	if (number_of(function) == PSCI_SYSTEM_RESET2) {
		return caller->partition->config->is_linux != 0U;
	}
	return (number_of(function) < PSCI_FUNCTION_COUNT) &&
	       is_member(((function & PSCI_64_BIT) != 0U) ? WITH_64_BIT_FORM : IMPLEMENTED,
			 number_of(function));
}

static struct vcpu *vcpu_at(const struct vcpu *caller, uint64_t affinity)
{
	return vcpu_sibling(caller, CONFINED(affinity, vcpu_count_of(caller->partition)));
}

static int64_t cpu_on(struct vcpu *caller, uint64_t affinity, uint64_t entry, uint64_t argument)
{
	if (affinity >= vcpu_count_of(caller->partition)) {
		return PSCI_INVALID_PARAMETERS;
	}

	struct vcpu *target = vcpu_at(caller, affinity);

	if ((target == caller) || (target->power == POWER_ON)) {
		return PSCI_ALREADY_ON;
	}
	if (target->power == POWER_STARTING) {
		return PSCI_ON_PENDING;
	}

	struct guest_range ram = areas_ram(&caller->ram_range, caller->ram_size);

	if (((entry - ram.address) >= ram.size) && !areas_may_execute(caller->partition->config, entry)) {
		return PSCI_INVALID_ADDRESS;
	}
	target->power = POWER_STARTING;
	target->entry = entry;
	target->argument = argument;
	vcpu_request(caller, target, REQUEST_START);
	return PSCI_SUCCESS;
}

static void cpu_off(struct vcpu *caller)
{
	const struct partition *partition = caller->partition;
	bool any_on = false;

	caller->power = POWER_OFF;
	WCET_LOOP_BY(power_read, vcpus, 0);
	for (unsigned number = 0; number < vcpu_count_of(partition); number++) {
		WCET_TURN(power_read);
		any_on |= vcpu_sibling(caller, number)->power != POWER_OFF;
	}
	if (any_on) {
		vgic_expect_lone_stop(caller);
		vcpu_request(caller, caller, REQUEST_STOP);
	} else {
		partition_run_out(caller);
	}
}

static int64_t affinity_info(const struct vcpu *caller, uint64_t affinity, uint64_t level)
{
	static const uint8_t states[] = {[POWER_ON] = 0, [POWER_OFF] = 1, [POWER_STARTING] = 2};

	if ((affinity >= vcpu_count_of(caller->partition)) || (level != 0U)) {
		return PSCI_INVALID_PARAMETERS;
	}
	return states[vcpu_at(caller, affinity)->power];
}

static int64_t perform_function(struct vcpu *vcpu, uint32_t function)
{
	const uint64_t *x = vcpu->context.guest.x;
	uint64_t width = ((function & PSCI_64_BIT) != 0U) ? UINT64_MAX : UINT32_MAX;

	switch (number_of(function)) {
	case PSCI_CPU_SUSPEND: /* every state is taken as standby, which the specification allows */
		WCET_POINT(psci_cpu_suspend);
		vcpu_sleep(vcpu, WORK(AWAIT_INTERRUPT));
		return PSCI_SUCCESS;
	case PSCI_CPU_OFF:
		WCET_POINT(psci_cpu_off);
		cpu_off(vcpu);
		return PSCI_SUCCESS;
	case PSCI_CPU_ON:
		WCET_POINT(psci_cpu_on);
		return cpu_on(vcpu, x[1] & width, x[2] & width, x[3] & width);
	case PSCI_AFFINITY_INFO:
		WCET_POINT(psci_affinity_info);
		return affinity_info(vcpu, x[1] & width, (uint32_t)x[2]);
	case PSCI_SYSTEM_OFF:
		WCET_POINT(psci_system_off);
		partition_halt(vcpu);
		return PSCI_SUCCESS;
	case PSCI_SYSTEM_RESET:
		WCET_POINT(psci_system_reset);
		partition_restart(vcpu, PART_START_COLD_RESTART);
		return PSCI_SUCCESS;
	case PSCI_SYSTEM_RESET2:
		WCET_POINT(psci_system_reset2);
		if ((uint32_t)x[1] != SYSTEM_WARM_RESET) {
			return PSCI_INVALID_PARAMETERS;
		}
		health_raise_panic(vcpu);
		return PSCI_SUCCESS;
	case PSCI_FEATURES:
		WCET_POINT(psci_features);
		return (is_implemented(vcpu, (uint32_t)x[1]) || ((uint32_t)x[1] == SMCCC_VERSION))
			       ? PSCI_SUCCESS
			       : SMCCC_NOT_SUPPORTED;
	default:
		return psci_constant_answers[number_of(function) % PSCI_FUNCTION_COUNT];
	}
}

static bool is_workaround(uint32_t function)
{
	return (function == SMCCC_ARCH_WORKAROUND_1) || (function == SMCCC_ARCH_WORKAROUND_2) ||
	       (function == SMCCC_ARCH_WORKAROUND_3);
}

/* A workaround is done by the time that its call gets here, as at every entry to the kernel. */
OUT_OF_LINE static int64_t convention_call(uint32_t function, uint32_t argument)
{
	if (function == SMCCC_VERSION) {
		return SMCCC_1_1;
	}
	if ((function == SMCCC_ARCH_FEATURES) && is_workaround(argument)) {
		return WORKAROUND_STATE(argument);
	}
	if (is_workaround(function)) {
		return (WORKAROUND_STATE(function) < 0) ? SMCCC_NOT_SUPPORTED : 0;
	}
	if ((function == SMCCC_ARCH_FEATURES) &&
	    ((argument == SMCCC_VERSION) || (argument == SMCCC_ARCH_FEATURES))) {
		return 0;
	}
	return SMCCC_NOT_SUPPORTED;
}

enum outcome psci_call(struct vcpu *vcpu, uint32_t function)
{
	WCET_POINT(psci);
	if (BOARD_HAS_TRNG && trng_has_function(function)) {
		trng_forward(vcpu->context.guest.x);
		return DONE;
	}
	if (!is_implemented(vcpu, function)) {
		return vcpu_answer(vcpu, convention_call(function, (uint32_t)vcpu->context.guest.x[1]));
	}
	if (!partition_try_lock(vcpu)) {
		return REPEAT;
	}
	vcpu_set_result(vcpu, perform_function(vcpu, function));
	partition_unlock(vcpu);
	return DONE;
}
