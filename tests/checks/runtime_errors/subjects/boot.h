/* kernel/boot. world/objects.h has what it sets up. */

/* ---- The check of the blob, which assumes nothing of it ---- */

const struct config_header *MODEL_IN(config, config_check)(void)
{
	return NEW_BYTES(sizeof(struct config_header));
}

/* Not a constant, which CBMC would spell out byte by byte. */
extern const uint64_t the_room_for_blob;

const uint8_t *MODEL_IN(machine_blob, config_check)(void)
{
	ASSUME("board", the_room_for_blob == LARGEST_BLOB);
	return NEW_BYTES(the_room_for_blob);
}

FAULT(size_is_sound, "header->size != 0", "1");

CONTRACT(boot_panic_on_error)
{
	TEXT(subject);
	CALL;
}

/* ---- Partitions and vCPUs ---- */

FACT(config_header, state_size, bounds)
{
	ASSUME("arena", IS_WHOLE_LINES(record->state_size) && record->state_size <= MOST_MAPPED);
}

uint8_t *MODEL_IN(machine_mapped, boot_system)(uint64_t offset)
{
	CHECK(offset == 0);
	return NEW_BYTES(the_header.state_size);
}

CONTRACT(boot_system)
{
	RELIES_ON("boot-order");
	ASSUME("few-objects", the_core_index < SMP_MOST_CORES);
	CALL;
}

UNROLL(boot_system, 1, SMP_MOST_CORES);

CONTRACT(init_partition)
{
	if (PROVING) {
		index = the_partition_index;
	}
	REQUIRES(index < the_header.partitions.count);
	CALL;
}

FACT(config_partition, stage2_table, within)
{
	ASSUME("page-tables", (uint64_t)record->stage2_table + CONFIG_PAGE_SIZE <= the_header.size);
}

/* What makes a record of the_partition's that of the_vcpu. */
ELEMENT(config_vcpu)
{
	if (table == TABLE(the_record.vcpus) && index == the_vcpu_number) {
		ASSUME("few-objects", record->state == THE_VCPU_STATE && record->core == the_core_index);
	}
}

uint8_t *MODEL_IN(machine_mapped, init_vcpu)(uint64_t offset)
{
	CHECK(offset == THE_VCPU_STATE);
	return (uint8_t *)&the_vcpu;
}

uint8_t *MODEL_OF(machine_mapped, ram)(uint64_t offset)
{
	RELIES_ON("ram");
	CHECK(offset == the_record.ram);
	return NEW_BYTES(the_record.ram_size);
}

CONTRACT(init_vcpu)
{
	if (PROVING) {
		partition_index = the_partition_index;
		number = the_vcpu_number;
		the_partition.vcpus[number] = NULL;
	}
	REQUIRES(partition_index == the_partition_index && number < the_record.vcpus.count);
	CALL;
}

SIMPLIFY(init_vcpu, init_partition);
UNROLL(init_vcpu, 1, ALARMS);

FAULT(init_vcpu, "vcpu->port_count = described->ports.count;", "");

/* ---- Cores ---- */

#define IS_STARTED(index) ((index) == 0 || ((index) < SMP_MOST_CORES && IS_IN_USE(index)))

APART(cores_start);

CONTRACT(attach_devices)
{
	if (PROVING) {
		index = the_core_index;
	}
	REQUIRES(IS_STARTED(index));
	CALL;
}

CONTRACT(run)
{
	if (PROVING) {
		index = the_core_index;
	}
	REQUIRES(IS_STARTED(index));
	CALL;
}

CONTRACT(boot_join)
{
	REQUIRES(IS_STARTED(index));
	CALL;
}

LOOP(cores_start, 1)
{
	HOLDS(index != 0);
}
