/* A partition's interrupts: its virtual GIC, and those of its own devices. */
#ifndef INTERRUPTS_INTERRUPTS_H
#define INTERRUPTS_INTERRUPTS_H

#include "banks/banks.h"
#include "object/core.h"
#include "object/partition.h"

#define VGIC_FIRST_SHARED 32U
#define VGIC_CONSOLE_VIRQ VGIC_FIRST_SHARED

/* ---- With the partition's lock held ---- */

void vgic_init(struct vcpu *vcpu);
/* For a partition that is being stopped. Until its reset, nothing more goes into a list register. */
void vgic_shut_down(struct partition *partition);
/* None of the partition's vCPUs may be running. With devices, passthrough_reset must follow. */
void vgic_reset(struct partition *partition);
/* These two are for the first bank. */
uint64_t vgic_deliverable(const struct vcpu *vcpu);
void vgic_set_level(struct vcpu *caller, uint64_t virqs, bool high);

/* By CPU_OFF, while others go on. Its guest must not run again before the stop. */
void vgic_expect_lone_stop(struct vcpu *vcpu);

/* ---- For the loaded vCPU ---- */

/* As of its last update. */
static inline bool vgic_delivers(const struct vcpu *vcpu, unsigned virq)
{
	return is_member(vcpu->vgic.first.deliverable, virq);
}

/* After any change to its sets. Until the update, nothing takes a short way to a list register. */
static inline void vgic_expect_update(struct vcpu *vcpu)
{
	vcpu->context.direct_lists = 0;
	banks_forget_pause(vcpu);
	work_add(vcpu, WORK(INTERRUPTS));
}

/* Takes an acknowledged SGI, PPI, or SPI that it holds. Returns false if the caller is to deactivate it. */
bool vgic_arrive(struct vcpu *vcpu, unsigned intid);
/* Makes one of VGIC_KERNEL_VIRQS, or a doorbell's, pending. */
void vgic_raise(struct vcpu *vcpu, unsigned virq);

/* The same, for a switch: it leaves all to a step, and the vCPU need not be loaded. */
static inline void vgic_raise_all_later(struct vcpu *vcpu, uint64_t virqs)
{
	vcpu->vgic.raised |= virqs;
	work_add(vcpu, WORK(INTERRUPTS));
}

static inline void vgic_raise_later(struct vcpu *vcpu, unsigned virq)
{
	vgic_raise_all_later(vcpu, BIT(virq));
}

/* For a set that is not empty. A lone one can take the short way. */
static inline void vgic_raise_all(struct vcpu *vcpu, uint64_t virqs)
{
	if ((virqs & (virqs - 1U)) == 0U) {
		vgic_raise(vcpu, lowest_member(virqs));
	} else {
		vgic_raise_all_later(vcpu, virqs);
	}
}

enum outcome vgic_update(struct vcpu *vcpu);
bool vgic_has_pending(void);
/* The tick at which one of its timers will next interrupt it, or NEVER. */
uint64_t vgic_next_timer(const struct vcpu *vcpu);
/* For a vCPU whose list registers and timers are about to be cleared. */
void vgic_stop(struct vcpu *vcpu);

/* ---- Its registers. A board links vgic_v2.c or vgic_v3.c. A write needs the partition's lock. ---- */

uint64_t vgic_read_distributor(struct vcpu *caller, uint64_t offset, unsigned size);
void vgic_write_distributor(struct vcpu *caller, uint64_t offset, unsigned size, uint64_t value);
/* The offset counts from the first vCPU's redistributor, and lies within the partition's. */
uint64_t vgic_v3_read_redistributor(struct vcpu *caller, uint64_t offset, unsigned size);
void vgic_v3_write_redistributor(struct vcpu *caller, uint64_t offset, unsigned size, uint64_t value);
/* Writes to the system registers that trap. They take the lock themselves. */
enum outcome vgic_v3_send(struct vcpu *caller, uint64_t sgir, bool any_group);
enum outcome vgic_v3_deactivate(struct vcpu *caller, uint64_t intid);

/*
 * ---- Its devices' interrupts ----
 * Each comes to the core of the vCPU that holds it, and is masked unless that vCPU runs or is waiting for an
 * interrupt. These take a vCPU on its own core.
 */

static inline bool passthrough_has_any(const struct vcpu *vcpu)
{
	return vcpu->held.words != 0U;
}

static inline bool passthrough_is_in_switch(const struct core *core, const struct vcpu *next)
{
	return ((uintptr_t)core->masked | next->held.words) != 0U;
}

IN_LINE static bool passthrough_owns(const struct vcpu *vcpu, unsigned intid)
{
	return gic_spis_have(&vcpu->held, intid);
}

/* Both leave them all with vCPU 0, neither pending nor active. */
void passthrough_init(struct vcpu *first);
enum outcome passthrough_reset(struct vcpu *first);
/* It does not wait: the GIC has the rest of the switch in which to act. The caller sets the core's `masked`.
 */
void passthrough_mask(struct vcpu *vcpu);
void passthrough_unmask(const struct vcpu *vcpu);
/* Sees that the core's last masking has taken effect, and unmasks any of the vCPU that runs from that tick.
 */
void passthrough_end_switch(struct core *core, const struct vcpu *next, uint64_t tick);

#endif
