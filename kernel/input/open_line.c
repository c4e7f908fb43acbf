#include "input/input.h"

static struct open_line {
	const struct partition *writer;
	uint32_t erasable; /* so that no erasure reaches the name in front */
} shown;

const struct partition *input_open_line(void)
{
	return shown.writer;
}

void input_extend_line(const struct partition *writer, uint32_t erasable)
{
	shown.writer = writer;
	shown.erasable += erasable;
}

void input_close_line(void)
{
	shown = (struct open_line){0};
}

bool input_shorten_line(const struct partition *writer)
{
	if ((shown.writer != writer) || (shown.erasable == 0U)) {
		return false;
	}
	shown.erasable--;
	return true;
}
