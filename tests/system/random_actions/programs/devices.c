#include "player.h"

#define GICD PART_GICD_ADDRESS
#define IGROUPR 0x080
#define ISENABLER 0x100
#define ISPENDR 0x200
#define IPRIORITYR 0x400
#define ITARGETSR 0x800
#define ICFGR 0xc00
#define SGIR 0xf00
#define CPENDSGIR 0xf10
#define IROUTER 0x6000
#define UARTIMSC 0x38
#define COMPANION_REGISTERS 0x0a000000
#define GPIO 0x09030000
#define GPIO_SENSE 0x404
#define GPIO_ENABLE 0x410
#define GPIO_CLEAR 0x41c
#define WORD(address) (*(volatile uint32_t *)(uintptr_t)(address))

#if GIC_VERSION == 2
#define REDISTRIBUTOR(vcpu) GICD
#define PRIVATE(vcpu) GICD
#define IRQ_GROUP 0
#define SPLIT_END 0x200
#define GICC_ctlr 0x00
#define GICC_pmr 0x04
#define GICC_iar1 0x0c
#define GICC_eoir1 0x10
#define GICC_ap0r0 0xd0
#define GICC_ap1r0 0xd0
#define GICC_dir 0x1000
#define READ_INTERFACE(name) WORD(PART_GICC_ADDRESS + GICC_##name)
#define WRITE_INTERFACE(name, value) (READ_INTERFACE(name) = (uint32_t)(value))
#else
#define REDISTRIBUTOR(vcpu) (PART_GICR_ADDRESS + (vcpu)*PART_GICR_STRIDE)
#define PRIVATE(vcpu) (REDISTRIBUTOR(vcpu) + 0x10000)
#define IRQ_GROUP UINT32_MAX
#define SPLIT_END 2
#define READ_INTERFACE(name) READ_REGISTER(icc_##name##_el1)
#define WRITE_INTERFACE(name, value) WRITE_REGISTER(icc_##name##_el1, value)
#endif

static uint16_t intids[128];
static unsigned intid_count, vcpu_count;
static bool has_gpio;

void find_devices(void)
{
	static struct part_resource found;

	vcpu_count = identity()->vcpu_count;
	intid_count = 0;
	for (uint64_t number = 0; call(PART_CALL_RESOURCE, number, (uintptr_t)&found, NULL) == 0; number++) {
		has_gpio |= found.address == GPIO;
		for (unsigned index = 0; index < found.interrupt_count; index++)
			intids[intid_count++] = found.interrupts[index];
	}
	intids[intid_count++] = PART_INTID_CONSOLE;
}

static uint64_t shared_intid(void)
{
	return intids[below(intid_count)];
}

static uint64_t any_intid(void)
{
	return one_in(2)   ? shared_intid()
	       : one_in(8) ? below(1024)
	       : one_in(2) ? below(32)
			   : ONE_OF(0, 1, 20, 21, 27, 30);
}

static inline uint64_t any_vcpu(void)
{
	return one_in(4) ? below(vcpu_count) : READ_REGISTER(tpidr_el1);
}

static uint64_t frame_of(uint64_t intid)
{
	return intid < 32 && !one_in(20) ? PRIVATE(any_vcpu()) : GICD;
}

/* Mostly the one that a driver would use. */
static void store(uint64_t address, uint64_t value, uint64_t form)
{
	access_by(address, value, !one_in(8) ? form : one_in(8) ? below(FORMS) : below(PLAIN_FORMS));
}

void switch_gic_on(void)
{
	uint64_t private = PRIVATE(READ_REGISTER(tpidr_el1));

	WORD(GICD) = one_in(8) ? below(4) : 0x13;
	WORD(private + IGROUPR) = IRQ_GROUP;
	WORD(private + ISENABLER) = one_in(2) ? UINT32_MAX : BIT(PART_INTID_VIRTUAL_TIMER);
	WRITE_INTERFACE(pmr, 0xff);
	WRITE_INTERFACE(ap0r0, 0);
	WRITE_INTERFACE(ap1r0, 0);
#if GIC_VERSION == 2
	WRITE_INTERFACE(ctlr, 3);
#else
	WORD(REDISTRIBUTOR(READ_REGISTER(tpidr_el1)) + 0x14) = 0;
	WRITE_INTERFACE(igrpen0, 1);
	WRITE_INTERFACE(igrpen1, 1);
#endif
	if (one_in(2))
		WORD(private + ISENABLER + 0x280) = UINT32_MAX; /* none is active any more */
}

void access_device(void)
{
	const uint64_t frames[] = {GICD,
				   GICD,
				   REDISTRIBUTOR(below(vcpu_count + one_in(20))),
				   PRIVATE(any_vcpu()),
				   PART_CONSOLE_ADDRESS,
				   HAS_PCI ? PART_PCI_ADDRESS + below(4) * 8 * PAGE : PART_CONSOLE_ADDRESS};
	uint64_t frame = frames[below(LENGTH(frames))];
	uint64_t offset = one_in(3)   ? below(0x50)
			  : one_in(2) ? ONE_OF(0, 4, 8, 0xfe0, 0xfe8, 0xff0, 0xffe8, 0xffd0)
				      : below(PAGE);

	if (frame >= PART_CONSOLE_ADDRESS)
		offset %= PAGE;
	store(frame + (one_in(16) ? offset : offset & -4UL), any_value(), one_in(2) ? STORE_32 : LOAD_32);
}

void drive_gic(void)
{
	uint64_t intid = any_intid(), frame = frame_of(intid);
	uint64_t array = ONE_OF(1, 2, 2, 2, 3, 4, 4, 5, 6, 7, 7) * IGROUPR;

	switch (below(12)) {
	case 0 ... 1:
		store(frame + IPRIORITYR + intid, random_bits(), STORE_8);
		break;
	case 2:
		store(frame + IPRIORITYR + (intid & -4UL), random_bits(), STORE_32);
		break;
	case 3:
		store(frame + ICFGR + intid / 16 * 4, random_bits(), STORE_32);
		break;
	case 4:
		store(GICD + CPENDSGIR + below(32), random_bits(), STORE_8);
		break;
	case 5:
		store(frame + (one_in(4) ? IPRIORITYR + (intid & -4UL) : array + intid / 32 * 4), 0, LOAD_32);
		break;
	default:
		store(frame + array + intid / 32 * 4, one_in(3) ? random_bits() : BIT(intid % 32), STORE_32);
	}
}

/* As a driver would set up a device's interrupt. */
void steer_device(void)
{
	uint64_t intid = shared_intid(), word = GICD + intid / 32 * 4, vcpu = below(vcpu_count + 1);

	WORD(word + IGROUPR) = IRQ_GROUP;
	WORD(word + ISENABLER) = one_in(2) ? UINT32_MAX : BIT(intid % 32);
	if (GIC_VERSION == 2)
		store(GICD + ITARGETSR + intid, one_in(4) ? random_bits() : BIT(vcpu), STORE_8);
	else
		store(GICD + IROUTER + intid * 8 + 4 * one_in(16), one_in(8) ? any_value() : vcpu, STORE_64);
}

/* The GPIO's inputs are low, so its line is high while it looks for that. The others have no device. */
void signal_device(void)
{
	uint64_t intid = shared_intid();

	if (has_gpio && one_in(2)) {
		WORD(GPIO + GPIO_SENSE) = 1;
		WORD(GPIO + GPIO_ENABLE) = one_in(2);
		WORD(GPIO + GPIO_CLEAR) = 1;
	} else {
		WORD(GICD + ISPENDR + intid / 32 * 4) = BIT(intid % 32);
	}
}

void drive_uart(void)
{
	if (one_in(4))
		store(PART_CONSOLE_ADDRESS + ONE_OF(0, 0x18, 0x18, 0x3c, 0x40), 0, LOAD_32);
	else if (one_in(3))
		store(PART_CONSOLE_ADDRESS + UARTIMSC + 4 * below(4), one_in(2) ? 0 : random_bits(),
		      STORE_32);
	else
		for (uint64_t count = one_in(100) ? 300 : below(6); count > 0; count--)
			WORD(PART_CONSOLE_ADDRESS) =
				count < 6 ? ONE_OF('\n', '\r', '\b', 0x1b, 0xc3, 'u', 'u', 'u') : 'v';
}

void send_sgi(void)
{
	uint64_t targets = one_in(2) ? BIT(READ_REGISTER(tpidr_el1)) : below(16),
		 noise = one_in(8) ? any_value() : 0;

#if GIC_VERSION == 2
	store(GICD + SGIR, (ONE_OF(0, 0, 1, 2, 3) << 24 | targets << 16 | below(16)) ^ noise, STORE_32);
#else
	uint64_t value = ((uint64_t)one_in(6) << 40 | below(16) << 24 | targets) ^ noise;

	if (!one_in(8))
		WRITE_INTERFACE(sgi1r, value);
	else if (one_in(2))
		WRITE_INTERFACE(sgi0r, value);
	else
		WRITE_INTERFACE(asgi1r, value);
#endif
}

uint64_t acknowledge(void)
{
	return READ_INTERFACE(iar1);
}

void end_interrupt(uint64_t acknowledged)
{
	WRITE_INTERFACE(eoir1, acknowledged);
	if ((READ_INTERFACE(ctlr) & SPLIT_END) != 0 && !one_in(4))
		WRITE_INTERFACE(dir, acknowledged);
}

/* A guest need not end the interrupt that it took, nor have taken the one that it ends. */
void use_interface(void)
{
	switch (below(16)) {
	case 0:
		WRITE_INTERFACE(ctlr, READ_INTERFACE(ctlr) ^ SPLIT_END);
		break;
	case 1:
		WRITE_INTERFACE(pmr, one_in(2) ? 0xff : below(0x100));
		break;
	case 2 ... 3:
		WRITE_INTERFACE(dir, any_intid());
		break;
	case 4 ... 5:
		end_interrupt(any_intid());
		break;
	case 6:
		acknowledge();
		break;
#if GIC_VERSION == 3
	case 7:
		WRITE_INTERFACE(eoir0, READ_INTERFACE(iar0));
		break;
	case 8:
		if (one_in(2))
			WRITE_INTERFACE(sre, READ_INTERFACE(sre));
		else if (one_in(2))
			WRITE_INTERFACE(igrpen0, below(2));
		else
			WRITE_INTERFACE(igrpen1, !one_in(4));
		break;
#endif
	default:
		end_interrupt(acknowledge());
	}
}

void use_companion(void)
{
	if (HAS_COMPANIONS)
		store(COMPANION_REGISTERS + ONE_OF(0, 8, 0x30, 0x44, 0x50, 0x60, 0x64, 0x70, 0x100, 0x200),
		      below(16), one_in(2) ? STORE_32 : below(FORMS));
}

void set_timer(void)
{
	uint64_t ticks = one_in(2) ? below(400) : below(8000), control = ONE_OF(0, 1, 1, 1, 3);

	if (one_in(3)) {
		WRITE_REGISTER(cntp_tval_el0, ticks);
		WRITE_REGISTER(cntp_ctl_el0, control);
	} else {
		WRITE_REGISTER(cntv_tval_el0, ticks);
		WRITE_REGISTER(cntv_ctl_el0, control);
	}
}
