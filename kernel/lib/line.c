#include "lib/line.h"
#include <base.h>

#define MOST_DIGITS 20U

void line_add_at_most(struct line *line, const char *text, uint32_t most)
{
	char *next = &line->text[line->length];
	uint64_t size = lesser(LINE_CAPACITY - line->length, most);
	uint64_t count = 0;

	for (; (count < size) && (text[count] != '\0'); count++) {
		next[count] = text[count];
	}
	line->length += (uint32_t)count;
}

void line_add(struct line *line, const char *text)
{
	line_add_at_most(line, text, LINE_CAPACITY);
}

void line_add_number(struct line *line, const char *label, uint64_t number, unsigned base)
{
	char digits[MOST_DIGITS];
	uint32_t count = 0;

	do {
		count++;
		digits[MOST_DIGITS - count] = "0123456789abcdef"[number % base];
		number /= base;
	} while (number != 0U);
	line_add(line, label);
	if (base == 16U) {
		line_add(line, "0x");
	}
	line_add_at_most(line, &digits[MOST_DIGITS - count], count);
}
