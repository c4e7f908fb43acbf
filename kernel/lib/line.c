#include "lib/line.h"
#include <base.h>

#define MOST_DIGITS 20

void line_add(struct line *line, const char *text)
{
	char *next = &line->text[line->length];

	for (; (*text != '\0') && (next != &line->text[LINE_CAPACITY]); text++) {
		*next++ = *text;
	}
	line->length = (uint32_t)(next - line->text);
}

void line_add_number(struct line *line, const char *label, uint64_t number, unsigned base)
{
	char digits[MOST_DIGITS + 1];
	char *first = &digits[MOST_DIGITS];

	*first = '\0';
	do {
		*--first = "0123456789abcdef"[number % base];
		number /= base;
	} while (number != 0U);
	line_add(line, label);
	if (base == 16U) {
		line_add(line, "0x");
	}
	line_add(line, first);
}
