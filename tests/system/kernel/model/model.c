/* The way from the kernel to a model, and back. */
#include "model.h"
#include <setjmp.h>
#include <stddef.h>

uint64_t (*model_hook)(const char *kind, const char *name, uint64_t address, uint64_t value);
const char *model_ending;

static jmp_buf caller;

/* The hook ends a loop that has gone on too long by setting model_ending. */
uint64_t model_access(const char *kind, const char *name, uint64_t address, uint64_t value)
{
	uint64_t result = model_hook(kind, name, address, value);

	if (model_ending != NULL)
		longjmp(caller, 1);
	return result;
}

uint64_t x0, x1, x2, x3, x4, x5, address;
const void **model_operands;

uint64_t model_instruction(const char *text, const void **operands)
{
	model_operands = operands;
	return model_access("instruction", text, 0, 0);
}

uint64_t model_call(uint64_t (*function)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t),
		    const uint64_t *arguments)
{
	model_ending = NULL;
	if (setjmp(caller) != 0)
		return 0;
	return function(arguments[0], arguments[1], arguments[2], arguments[3], arguments[4]);
}
