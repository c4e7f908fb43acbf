/* kernel/lib */

PAST_THE_END(line_add_at_most);

CONTRACT(line_add)
{
	A_LINE(line);
	TEXT(text);
	CALL;
	CHANGES(*line);
	ENSURES(line->length <= LINE_CAPACITY);
}

/* The text ends, or else has so many characters. */
CONTRACT(line_add_at_most)
{
	CASES(2);
	A_LINE(line);
	if (PROVING ? CASE == 0 : !IS_VALID(text, most)) {
		TEXT(text);
	} else {
		ROOM(text, most);
	}
	CALL;
	CHANGES(*line);
	ENSURES(line->length <= LINE_CAPACITY);
}

/* What it writes to the line's text is never read here. */
LOOP(line_add_at_most, 1)
{
	HOLDS(count <= size && (CASE != 0 || count < SIZE_OF_OBJECT(text)));
}

CONTRACT(line_add_number)
{
	CASES(2);
	if (PROVING) {
		base = CASE == 0 ? 10 : 16;
	}
	REQUIRES(base == 10 || base == 16);
	A_LINE(line);
	TEXT(label);
	CALL;
	CHANGES(*line);
	ENSURES(line->length <= LINE_CAPACITY);
}

bool has_at_most_digits(uint64_t number, uint64_t digits)
{
	uint64_t power = 1;
	bool fits = digits >= 20;

	for (unsigned count = 1; count < 20; count++) {
		power *= 10;
		fits |= digits == count && number < power;
	}
	return fits;
}

LOOP(line_add_number, 1)
{
	HOLDS(count < sizeof(digits) && has_at_most_digits(number, sizeof(digits) - count));
}

FAULT(line_add_at_most, "text[count] != '\\0'", "1");
FAULT(line_add_character, "line->length <", "line->length <=");
