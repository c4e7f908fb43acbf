/* A guest that takes the kinds of action that the fuzzer does, at random, and checks no result. */
#ifndef PLAYER_H
#define PLAYER_H

#include "calls.h"

#define BIT(number) (1UL << (number))
#define LENGTH(array) (sizeof(array) / sizeof(*(array)))
#define ONE_OF(...)                                               \
	({                                                        \
		static const uint64_t choices_[] = {__VA_ARGS__}; \
		choices_[below(LENGTH(choices_))];                \
	})

#define PAGE 4096UL
#define SCRATCH (PART_RAM_ADDRESS + 0x10000UL) /* the rest of its RAM, beyond the program */
#define RAM_END (PART_RAM_ADDRESS + 0x20000UL)
#define AREAS 0x50000000UL
#define WINDOW 0x80000000UL /* pages that it maps as it pleases */
#define WINDOW_PAGES 8

/* ---- player.c ---- */

uint64_t random_bits(void);
/* One that lies near some limit. As an address it is never the program's own. */
uint64_t any_value(void);
uint64_t any_buffer(void);
/* Whether a partition that stops for good costs the run little. */
bool may_stop(void);

static inline uint64_t below(uint64_t limit)
{
	return random_bits() % limit;
}

static inline bool one_in(uint64_t chances)
{
	return below(chances) == 0;
}

/* ---- calls.c ---- */

void call_kernel(void);
void call_port(void);
void call_with_name(void);
void call_firmware(void);
void call_power(void);
void call_resource(void);
void resume_call(void);
void write_text(void);
void raise_event(void);

/* ---- devices.c ---- */

void find_devices(void);
void switch_gic_on(void);
void access_device(void);
void drive_gic(void);
void steer_device(void);
void signal_device(void);
void drive_uart(void);
void send_sgi(void);
void use_interface(void);
void use_companion(void);
void set_timer(void);
uint64_t acknowledge(void);
void end_interrupt(uint64_t acknowledged);

/* ---- forms.S ---- */

#define PLAIN_FORMS 14
#define FORMS 51
#define STORE_8 0
#define STORE_32 2
#define STORE_64 3
#define LOAD_32 7

void access_by(uint64_t address, uint64_t value, uint64_t form);
void trap_by(uint64_t value, uint64_t form);
#define TRAPS 28
void delay(uint64_t instructions);
/* Where every vCPU starts, and where one goes that drops all that it was doing. */
_Noreturn void start_playing(void);

#endif
