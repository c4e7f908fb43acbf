/*
 * A companion is a second context of a partition, with an address space of its own. A vCPU runs it in place
 * of its guest, from its entry to its return: for an access to its registers, for a doorbell, or at a time
 * that it has asked for. To all else in the kernel it is that vCPU's guest. One vCPU has it at a time.
 */
#ifndef COMPANION_COMPANION_H
#define COMPANION_COMPANION_H

#include "lib/access.h"
#include "object/partition.h"
#include <profile.h>

#if !PROFILE_HAS_COMPANION
#include "companion/absent.h"
#else

void companion_init(struct partition *partition);

static inline bool companion_is_inside(const struct vcpu *vcpu)
{
	return vcpu->visit.is_inside;
}

/* For a switch that drops the translations of the loaded address space. */
static inline void companion_note_flush(struct vcpu *vcpu)
{
	vcpu->visit.missed_flush = vcpu;
}

/* ---- For a trap. They take the partition's lock themselves. ---- */

bool companion_claims(const struct vcpu *vcpu, uint64_t address);
/* Returns false if the guest must repeat its instruction. Otherwise companion_hand_over must follow. */
bool companion_take(struct vcpu *vcpu);
/* The guest's program counter is past the instruction. The values are those of a write. */
void companion_hand_over(struct vcpu *vcpu, const struct access *access, uint64_t first, uint64_t second);
/* With the companion's program counter at its HVC, which it repeats if the lock is held. */
void companion_return(struct vcpu *vcpu);

/* ---- With the partition's lock held ---- */

/* None of the partition's vCPUs may be running. */
void companion_reset(struct partition *partition);
void companion_note_start(struct vcpu *vcpu);
/* Before the vCPU's context is reset. The companion stays taken until the partition restarts. */
void companion_note_stop(struct vcpu *vcpu);
void companion_collect(struct vcpu *vcpu);
void companion_wake(struct vcpu *vcpu);
enum outcome companion_step(struct vcpu *vcpu);

/* The index is that of the doorbell's interrupt. */
static inline bool companion_hears(const struct partition *partition, unsigned index)
{
	return is_member(partition->companion.heard, index);
}

#endif

#endif
