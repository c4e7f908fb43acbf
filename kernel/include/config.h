/* The configuration blob. Once its checksum has passed, the kernel follows it without question. */
#ifndef CONFIG_H
#define CONFIG_H

#include <config_layout.h>
#include <machine.h>

static inline const struct config_header *config(void)
{
	return (const void *)machine_blob();
}

static inline const void *config_records(struct config_table table)
{
	return machine_blob() + table.offset;
}

static inline const struct config_partition *config_partition(unsigned index)
{
	const struct config_partition *partitions = config_records(config()->partitions);

	return &partitions[index];
}

static inline const struct config_plan *config_plan(unsigned index)
{
	const struct config_plan *plans = config_records(config()->plans);

	return &plans[index];
}

/*
 * The guard time is an eighth of a step: enough for a brief call, or to go back to a guest. Within it of a
 * window's end the kernel begins neither, so switchTime need not leave room for them.
 */
static inline uint64_t config_guard_ticks(void)
{
	return (config()->step_ticks + (CONFIG_PIECES_IN_A_STEP - 1U)) / CONFIG_PIECES_IN_A_STEP;
}

#endif
