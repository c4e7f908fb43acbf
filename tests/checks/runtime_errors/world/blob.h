/* The blob: its header, two partitions' records, and any record of any other table. */

struct config_header the_header;
/* That of the_partition, and one that stands for all others. */
struct config_partition the_record, the_other_record;
extern const uint32_t the_partition_index;

/* For a contract's parameter that is any partition's record. */
#define A_RECORD(pointer)                                                             \
	if (PROVING) {                                                                \
		POINTS(pointer, &the_record);                                         \
	} else {                                                                      \
		REQUIRES((pointer) == &the_record || (pointer) == &the_other_record); \
	}

#define IS_IN_USE(index) (the_header.cores[index].scheduler != CONFIG_SCHEDULER_NONE)
#define IS_NAME(name) ((name)[PART_NAME_SIZE - 1] == 0)
/* No window of EL2's is larger. */
#define MOST_MAPPED (UINT64_C(1) << 38)

const struct config_header *MODEL(config)(void)
{
	return &the_header;
}

const uint8_t *MODEL(machine_blob)(void)
{
	return NEW_BYTES(the_header.size);
}

const void *MODEL(config_records)(struct config_table table)
{
	RELIES_ON("tables");
	return TABLE(table);
}

CONTRACT(config)
{
	CALL;
}

CONTRACT(config_records)
{
	ASSUME("tables", table.offset <= the_header.size);
	CALL;
}

FACT(config_header, size, bounds)
{
	ASSUME("blob-size", record->size >= CONFIG_PAGE_SIZE);
}

FACT(config_header, partitions, count)
{
	ASSUME("partition-count", record->partitions.count <= CONFIG_MAX_PARTITIONS);
	ASSUME("partition-count", the_partition_index < record->partitions.count);
}

FACT(config_header, plans, count)
{
	ASSUME("plan-count", record->plans.count >= 1 && record->plans.count <= CONFIG_MAX_PLANS);
}

FACT(config_header, cores, schedulers)
{
	for (unsigned core = 0; core < CONFIG_MAX_CORES; core++) {
		uint32_t scheduler = record->cores[core].scheduler;

		ASSUME("schedulers", scheduler <= (PROFILE_HAS_SCHEDULER ? CONFIG_SCHEDULER_FAIR
									 : CONFIG_SCHEDULER_CYCLIC));
		ASSUME("schedulers", PROFILE_HAS_SMP || scheduler == (core == 0));
		ASSUME("runs",
		       record->cores[core].runs.count <= (scheduler > CONFIG_SCHEDULER_CYCLIC
								  ? CONFIG_MAX_PARTITIONS * CONFIG_MAX_VCPUS
								  : 0));
	}
}

FACT(config_header, step_ticks, bounds)
{
	ASSUME("step-ticks", record->step_ticks >= 1);
}

ELEMENT(config_partition)
{
	RELIES_ON("few-objects");
	record = index == the_partition_index ? &the_record : &the_other_record;
}

FACT(config_partition, name, ends)
{
	ASSUME("names", IS_NAME(record->name));
}

FACT(config_plan, name, ends)
{
	ASSUME("names", IS_NAME(record->name));
}

FACT(config_partition, vcpus, count)
{
	ASSUME("vcpu-count",
	       record->vcpus.count >= 1 && record->vcpus.count <= (PROFILE_HAS_VCPUS ? CONFIG_MAX_VCPUS : 1));
}

FACT(config_partition, ram_size, bounds)
{
	ASSUME("ram", record->ram_size != 0 && record->ram_size <= MOST_MAPPED &&
			      record->ram_size % CONFIG_PAGE_SIZE == 0);
}
