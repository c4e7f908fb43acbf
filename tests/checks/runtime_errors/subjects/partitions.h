/* kernel/partitions */

/* ---- The loader ---- */

FACT(config_partition, segments, bounds)
{
	for (unsigned index = 0; index < CONFIG_MAX_SEGMENTS; index++) {
		ASSUME("segments",
		       (record->segments[index].offset | record->segments[index].size) < 2 * MOST_MAPPED);
	}
}

/* For each vCPU: WORK(LOAD), WORK(CLEAN) or 0. It keeps the segments out of each proof that adds work. */
uint32_t the_loaders_work[3];

#define LOADERS_WORK(vcpu) the_loaders_work[which_vcpu(vcpu)]
#define LOADING (WORK(LOAD) | WORK(CLEAN))

bool can_go_on(const struct vcpu *vcpu, uint32_t work)
{
	const struct config_partition *record = record_of_vcpu(vcpu);
	struct loader loader = vcpu->loader;

	if (loader.done >= record->ram_size || loader.done % 64 != 0 ||
	    loader.segment > CONFIG_MAX_SEGMENTS) {
		return false;
	}
	if (work == WORK(CLEAN) || loader.segment == CONFIG_MAX_SEGMENTS) {
		return true;
	}

	struct config_segment segment = record->segments[loader.segment];

	return segment.size == 0 || loader.done < segment.offset + segment.size;
}

INVARIANT(vcpu, loader, within_ram)
{
	bool has_loaded =
		LOADERS_WORK(vcpu) == WORK(LOAD) && vcpu->loader.done >= record_of_vcpu(vcpu)->ram_size;

	HOLDS(LOADERS_WORK(vcpu) == 0 || has_loaded || can_go_on(vcpu, LOADERS_WORK(vcpu)));
}

INVARIANT(vcpu, pending_work, has_loader)
{
	HOLDS(LOADERS_WORK(vcpu) != LOADING);
	HOLDS((vcpu->pending_work & LOADING) == 0 || (vcpu->pending_work & LOADING) == LOADERS_WORK(vcpu));
}

PAST_THE_END(load_more);

/* Sums of long numbers are slow to compare. So only the first segment, the last and the end are taken. */
#define THE_SEGMENT (CASE == 0 ? 0 : CONFIG_MAX_SEGMENTS - 2 + CASE)

void come_to_segment(void)
{
	the_vcpu.loader.segment = THE_SEGMENT;
	if (THE_SEGMENT == CONFIG_MAX_SEGMENTS) {
		return;
	}

	struct config_segment *segment = &the_record.segments[THE_SEGMENT];
	uint64_t end = segment->offset + segment->size;

	RELIES_ON("few-objects");
	segment->source = 0;
	ASSUME("segments", (segment->offset | segment->size) % CONFIG_SEGMENT_ALIGNMENT == 0);
	ASSUME("segments", segment->size == 0 || end <= the_record.ram_size);
	if (THE_SEGMENT + 1 < CONFIG_MAX_SEGMENTS) {
		struct config_segment next = the_record.segments[THE_SEGMENT + 1];

		ASSUME("segments", next.size == 0 || next.offset >= end);
	}
}

uint8_t *MODEL_IN(machine_mapped, load_more)(uint64_t offset)
{
	CHECK(THE_SEGMENT < CONFIG_MAX_SEGMENTS);
	return (uint8_t *)NEW_BYTES(the_record.segments[THE_SEGMENT % CONFIG_MAX_SEGMENTS].size) + offset;
}

CONTRACT(load_more)
{
	CASES(3);
	if (PROVING) {
		come_to_segment();
	}
	REQUIRES(LOADERS_WORK(vcpu) == 0 && can_go_on(vcpu, WORK(LOAD)));
	REQUIRES(IS_WHOLE_LINES(most_cleared) || most_cleared == UINT64_MAX);
	REQUIRES(IS_WHOLE_LINES(most_copied) || most_copied == UINT64_MAX);
	CALL;
	ENSURES(result == REPEAT ? can_go_on(vcpu, WORK(LOAD)) : vcpu->loader.done >= vcpu->ram_size);
}

CONTRACT(loader_begin)
{
	REQUIRES(item == WORK(LOAD) || item == WORK(CLEAN));
	ASSUME("stop-before-restart", (vcpu->pending_work & LOADING) == 0);
	CALL;
	if (PROVING) {
		LOADERS_WORK(vcpu) = item;
	}
}

#define A_LOADING_STEP(work)                                                           \
	REQUIRES(LOADERS_WORK(vcpu) == (work) && (vcpu->pending_work & LOADING) == 0); \
	if (PROVING) {                                                                 \
		LOADERS_WORK(vcpu) = 0;                                                \
	}                                                                              \
	CALL;                                                                          \
	if (PROVING && result == REPEAT) {                                             \
		LOADERS_WORK(vcpu) = (work);                                           \
	}                                                                              \
	ENSURES(result != REPEAT || (LOADERS_WORK(vcpu) == (work) && (vcpu->pending_work & LOADING) == 0))

CONTRACT(loader_load_step)
{
	A_LOADING_STEP(WORK(LOAD));
}

CONTRACT(loader_clean_step)
{
	A_LOADING_STEP(WORK(CLEAN));
}

CONTRACT(loader_load_at_once)
{
	ASSUME("boot-order", LOADERS_WORK(vcpu) == 0 && vcpu->loader.done == 0 && vcpu->loader.segment == 0);
	CALL;
}

LOOP(loader_load_at_once, 1)
{
	HOLDS(LOADERS_WORK(vcpu) == 0 && can_go_on(vcpu, WORK(LOAD)));
}

FAULT(loader_clean_step, "vcpu->loader.done < vcpu->ram_size", "vcpu->loader.done <= vcpu->ram_size");

/* ---- The rest ---- */

APART(stop_every_vcpu, vcpu_stop, collect_notifications, end_on_kernel_faults);

CONTRACT(partition_is_alive)
{
	REQUIRES(plan < CONFIG_MAX_PLANS);
	CALL;
}

CONTRACT(system_reset)
{
	REQUIRES(is_cause(cause));
	CALL;
}

LOOP(end_on_kernel_faults, 1)
{
	uint32_t turns = 0;

	EACH_TURN;
	WALKS(fault, &kernel_faults[0], SMP_MOST_CORES, turns);
}
