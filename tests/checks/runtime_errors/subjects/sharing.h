/* kernel/sharing */
#if PROFILE_HAS_SHARING

/* ---- Doorbells. Only a partition itself reads its resources. ---- */

extern const uint32_t the_outgoing_doorbells;

ELEMENT(config_resource)
{
	ASSUME("doorbells",
	       (record->kind == CONFIG_RESOURCE_DOORBELL_OUT) == (index < the_outgoing_doorbells));
	ASSUME("doorbells", the_outgoing_doorbells <= CONFIG_MAX_DOORBELLS);
}

FACT(config_resource, listener, exists)
{
	ASSUME("doorbells", record->kind != CONFIG_RESOURCE_DOORBELL_OUT ||
				    (is_vcpu_state(record->listener) &&
				     record->first_interrupt < CONFIG_FIRST_BANK_INTERRUPTS));
}

FACT(config_partition, heard_doorbells, bounds)
{
	ASSUME("doorbells", record->heard_doorbells < CONFIG_FIRST_BANK_INTERRUPTS);
}

INVARIANT(partition, doorbells, defers_its_own)
{
	ASSUME("doorbells", the_outgoing_doorbells <= CONFIG_MAX_DOORBELLS &&
				    the_outgoing_doorbells <= the_record.resources.count);
	HOLDS(partition != &the_partition || partition->doorbells.deferred < BIT(the_outgoing_doorbells));
}

LOOP(doorbell_ring_due, 1)
{
	HOLDS(left < BIT(the_outgoing_doorbells) && (earliest == NEVER || handle < the_outgoing_doorbells));
}

LOOP(doorbell_collect, 1)
{
	HOLDS((uint32_t)virqs == 0);
}

uint8_t *MODEL_OF(machine_mapped, listener)(uint64_t offset)
{
	return (uint8_t *)vcpu_with_state(offset);
}

FAULT(doorbell_collect, "index <= partition->config->heard_doorbells",
      "index <= partition->config->heard_doorbells + 1");

/* ---- Shared memory ---- */

/* The one that a loop has come to. */
const struct config_shared *the_shared = NULL;

ELEMENT(config_shared)
{
	ASSUME("shared-memory", IS_WHOLE_LINES(record->size) && record->size <= MOST_MAPPED);
	ASSUME("shared-memory", record->source_size % 64 == 0 && record->source_size <= record->size);
	the_shared = record;
}

uint8_t *MODEL_OF(machine_mapped, memory)(uint64_t offset)
{
	CHECK(offset == the_shared->memory);
	return NEW_BYTES(the_shared->size);
}

uint8_t *MODEL_IN(machine_mapped, shared_memory_load)(uint64_t offset)
{
	CHECK(offset == the_shared->source);
	return NEW_BYTES(the_shared->source_size);
}

/* It writes only the shared memory. */
LOOP(shared_memory_load, 1)
{
}

#endif
