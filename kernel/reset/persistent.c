#include "console/console.h"
#include "health/health.h"
#include "object/partition.h"
#include "reset/reset.h"
#include "sharing/sharing.h"

#define SEAL_SIZE offsetof(struct persistent_record, earlier_ticks)

static uint32_t checksum(void)
{
	return machine_crc32((const uint8_t *)persistent_record() + SEAL_SIZE,
			     config()->kept_size - SEAL_SIZE);
}

/* If every reset lost the counts, and each time they began at 0, the resets would never end. */
static void use_up_reset_limits(const struct config_partition *partition)
{
	struct health_log *log = (void *)machine_mapped(partition->health_log);

	for (unsigned event = 0; event < CONFIG_EVENT_COUNT; event++) {
		if (partition->health[event].first.action == CONFIG_ACTION_RESET_SYSTEM) {
			log->responses_taken[event] = partition->health[event].limit;
		}
	}
}

bool persistent_open(void)
{
	struct persistent_record *record = persistent_record();
	bool whole = false;

	if ((record->magic != CONFIG_MAGIC) || (record->blob_checksum != config()->checksum)) {
		machine_zero((uint8_t *)record, config()->kept_size);
	} else if (record->checksum != checksum()) {
		console_boot_notice("the reset lost the health logs and all else that it should keep");
		machine_zero((uint8_t *)record, config()->kept_size);
		for (unsigned index = 0; index < config()->partitions.count; index++) {
			use_up_reset_limits(config_partition(index));
		}
	} else if (record->shared_checksum != shared_memory_checksum()) {
		console_boot_notice("the reset lost the shared memory that it should keep");
	} else {
		whole = true;
	}
	/* A reset that the kernel did not make must not find an old seal. */
	record->magic = 0;
	machine_flush((const uint8_t *)record, SEAL_SIZE);
	return whole;
}

void persistent_seal(struct reset_cause cause, uint64_t ticks_run)
{
	struct persistent_record *record = persistent_record();

	record->earlier_ticks += ticks_run;
	record->resets++;
	record->cause = cause;
	record->shared_checksum = shared_memory_checksum();
	record->magic = CONFIG_MAGIC;
	record->blob_checksum = config()->checksum;
	record->checksum = checksum();
	machine_flush((const uint8_t *)record, config()->kept_size);
}
