/* A line of text in the making. What does not fit is left out. */
#ifndef LIB_LINE_H
#define LIB_LINE_H

#include <base.h>

#define LINE_TEXT_MAX 1000U                 /* of a partition's own text; a longer line is split */
#define LINE_CAPACITY (LINE_TEXT_MAX + 48U) /* with the name in front and the line's end */
#define LINE_END "\r\n"

struct line {
	uint32_t length;
	char text[LINE_CAPACITY];
};

static inline void line_add_character(struct line *line, char character)
{
	if (line->length < LINE_CAPACITY) {
		line->text[line->length++] = character;
	}
}

void line_add(struct line *line, const char *text);
/* For a text that is no constant, in work whose time is bounded. */
void line_add_at_most(struct line *line, const char *text, uint32_t most);
/* The base is 10 or 16. */
void line_add_number(struct line *line, const char *label, uint64_t number, unsigned base);

#endif
