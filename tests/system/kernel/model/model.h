/* Hands each access to hardware, and each barrier, to a model in Python. */
#ifndef MODEL_H
#define MODEL_H

#include <stdint.h>

uint64_t model_access(const char *kind, const char *name, uint64_t address, uint64_t value);

/* The operands are x0 to x5, and an address. These stand in for those that an instruction lacks. */
uint64_t model_instruction(const char *text, const void **operands);
extern uint64_t x0, x1, x2, x3, x4, x5, address;

#endif
