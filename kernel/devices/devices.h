/* The devices that the kernel emulates. An access of a width or at an offset that one lacks does nothing. */
#ifndef DEVICES_DEVICES_H
#define DEVICES_DEVICES_H

#include "object/partition.h"

bool devices_claim(const struct vcpu *vcpu, uint64_t address);
/* The UART may, and then the guest must take its interrupt before it repeats the access. */
bool devices_may_give_way(uint64_t address);
/* Returns false if there is no device at the address. A read needs no lock. */
bool devices_read(struct vcpu *vcpu, uint64_t address, unsigned size, uint64_t *value);
enum outcome devices_write(struct vcpu *vcpu, uint64_t address, unsigned size, uint64_t value);

/* These two need the partition's lock. */
void vuart_reset(struct partition *partition);
/* For the interactive partition, every few milliseconds and after it has read a byte. */
enum outcome vuart_poll_input(struct vcpu *vcpu);

#endif
