/*
 * The vCPUs, partitions and cores. A function's first vCPU is the_vcpu, which is of the_partition and on
 * the_core. the_sibling stands for that partition's other vCPUs, and the_stranger for those of
 * the_other_partition. Either may be on either core. A proof that cannot come across them leaves them out.
 */

struct vcpu the_vcpu, the_sibling, the_stranger;
struct partition the_partition, the_other_partition;
struct core the_core, the_other_core;
extern const uint32_t the_vcpu_number, the_core_index;

#define A_VCPU_OR_NULL(pointer) ONE_OF(pointer, NULL, &the_vcpu, &the_sibling, &the_stranger)

/* For a ghost array with an element for each. */
unsigned which_vcpu(const struct vcpu *vcpu)
{
	return vcpu == &the_vcpu ? 0 : vcpu == &the_sibling ? 1 : 2;
}

const struct config_partition *record_of_vcpu(const struct vcpu *vcpu)
{
	return vcpu == &the_stranger ? &the_other_record : &the_record;
}

const struct config_partition *record_of(const struct partition *partition)
{
	return partition == &the_partition ? &the_record : &the_other_record;
}

/* ---- From the blob to them. The kernel only maps a state's offset and compares it with 0, so any will do.
 * ---- */

#define THE_VCPU_STATE 0x1000
#define THE_SIBLING_STATE 0x2000
#define THE_STRANGER_STATE 0x3000

bool is_vcpu_state(uint64_t offset)
{
	return offset == THE_VCPU_STATE || offset == THE_SIBLING_STATE || offset == THE_STRANGER_STATE;
}

struct vcpu *vcpu_with_state(uint64_t offset)
{
	RELIES_ON("arena");
	CHECK(is_vcpu_state(offset));
	return offset == THE_VCPU_STATE      ? &the_vcpu
	       : offset == THE_SIBLING_STATE ? &the_sibling
					     : &the_stranger;
}

uint8_t *MODEL_OF(machine_mapped, vcpu)(uint64_t offset)
{
	return offset == 0 ? NULL : (uint8_t *)vcpu_with_state(offset);
}

INLINE(partition_at);

uint8_t *MODEL_IN(machine_mapped, partition_at)(uint64_t offset)
{
	ASSUME("arena", the_record.state != the_other_record.state);
	CHECK(offset == the_record.state || offset == the_other_record.state);
	return offset == the_record.state ? (uint8_t *)&the_partition : (uint8_t *)&the_other_partition;
}

struct core *MODEL(core_at)(unsigned index)
{
	CHECK(index < CONFIG_MAX_CORES);
	return index == the_core_index ? &the_core : &the_other_core;
}

CONTRACT(core_at)
{
	REQUIRES(index < CONFIG_MAX_CORES);
	CALL;
}

FACT(config_vcpu, core, in_use)
{
	ASSUME("vcpu-cores", record->core < SMP_MOST_CORES && IS_IN_USE(record->core));
}

/* ---- What boot sets up, and nothing changes ---- */

ESTABLISHES(boot_system, core, index, kind);

INVARIANT(core, index, valid)
{
	HOLDS(core->index < SMP_MOST_CORES && (core != &the_core || core->index == the_core_index));
}

INVARIANT(core, kind, described)
{
	HOLDS(core->kind == the_header.cores[core->index].scheduler);
}

ESTABLISHES(init_partition, partition, config, vcpu_count, index);

INVARIANT(partition, config, described)
{
	POINTS(partition->config, record_of(partition));
}

INVARIANT(partition, vcpu_count, described)
{
	HOLDS(partition->vcpu_count == record_of(partition)->vcpus.count);
}

INVARIANT(partition, index, valid)
{
	HOLDS(partition->index < the_header.partitions.count);
	HOLDS(partition != &the_partition || partition->index == the_partition_index);
}

/* Each call of init_vcpu is proved to fill its own element. */
ESTABLISHES(each_init_vcpu, partition, vcpus);

INVARIANT(partition, vcpus, filled)
{
	ASSUME("few-objects", the_vcpu_number < the_record.vcpus.count);
	for (unsigned number = 0; number < CONFIG_MAX_VCPUS; number++) {
		struct vcpu *own = number == the_vcpu_number ? &the_vcpu : &the_sibling;
		struct vcpu *each = partition == &the_partition ? own : &the_stranger;

		POINTS(partition->vcpus[number], number < record_of(partition)->vcpus.count ? each : NULL);
	}
}

ESTABLISHES(init_vcpu, vcpu, partition, core, number, ram, ram_size, ram_range, ports, port_count,
	    last_on_its_core, alarms);

INVARIANT(vcpu, partition, own)
{
	POINTS(vcpu->partition, vcpu == &the_stranger ? &the_other_partition : &the_partition);
}

INVARIANT(vcpu, core, own)
{
	RELIES_ON("frames");
	RELIES_ON("locks");
	RELIES_ON("tools");
	if (vcpu == &the_vcpu) {
		POINTS(vcpu->core, &the_core);
		HOLDS(the_core_index < SMP_MOST_CORES && IS_IN_USE(the_core_index));
	} else {
		ONE_OF(vcpu->core, &the_core, &the_other_core);
	}
}

INVARIANT(vcpu, number, valid)
{
	HOLDS(vcpu->number < record_of_vcpu(vcpu)->vcpus.count);
	HOLDS(vcpu != &the_vcpu || vcpu->number == the_vcpu_number);
}

INVARIANT(vcpu, ram_size, described)
{
	HOLDS(vcpu->ram_size == record_of_vcpu(vcpu)->ram_size);
}

INVARIANT(vcpu, ram, mapped)
{
	ROOM(vcpu->ram, record_of_vcpu(vcpu)->ram_size);
}

bool is_ram_range(struct guest_range range, const struct config_partition *record)
{
	return range.address % CONFIG_PAGE_SIZE == 0 && range.size % CONFIG_PAGE_SIZE == 0 &&
	       range.size <= record->ram_size;
}

INVARIANT(vcpu, ram_range, within)
{
	HOLDS(is_ram_range(vcpu->ram_range, record_of_vcpu(vcpu)));
}

INVARIANT(vcpu, ports, described)
{
	HOLDS(vcpu->ports == TABLE(record_of_vcpu(vcpu)->ports));
}

INVARIANT(vcpu, port_count, described)
{
	HOLDS(vcpu->port_count == record_of_vcpu(vcpu)->ports.count);
}

/* What it points to is only compared. */
INVARIANT(vcpu, last_on_its_core, valid)
{
	OBJECT(vcpu->last_on_its_core);
}

/* ---- What changes ---- */

INVARIANT(core, current, its_own)
{
	A_VCPU_OR_NULL(core->current);
	HOLDS(core->current == NULL || core->current->core == core);
}

INVARIANT(core, loaded, its_own)
{
	A_VCPU_OR_NULL(core->loaded);
	HOLDS(core->loaded == NULL || core->loaded->core == core);
}

INVARIANT(vcpu, power, valid)
{
	HOLDS(vcpu->power <= POWER_ON);
}
