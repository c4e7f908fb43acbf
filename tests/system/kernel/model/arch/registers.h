/* The kernel's own header, with the model in place of the instructions. */
#ifndef MODEL_REGISTERS_H
#define MODEL_REGISTERS_H

#include_next "arch/registers.h"
#include "model.h"

#undef READ_REGISTER
#undef WRITE_REGISTER
#undef BARRIER
#define READ_REGISTER(name) model_access("mrs", #name, 0, 0)
#define WRITE_REGISTER(name, value) (void)model_access("msr", #name, 0, (uint64_t)(value))
#define BARRIER(instruction) (void)model_access("barrier", instruction, 0, 0)

/*
 * Any other assembly goes to the model as its text. Its operands are variables with these names, so the model
 * gets the addresses of whichever are in scope.
 */
/* clang-format off */
#define register
#define __asm__(...)
#define volatile(...) \
	volatile("" : : "r"(model_instruction(#__VA_ARGS__, (const void *[]){&x0, &x1, &x2, &x3, &x4, &x5, &address})) : "memory")
/* clang-format on */

#endif
