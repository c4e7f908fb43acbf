/* kernel/lib */

PAST_THE_END(line_add);

CONTRACT(line_add)
{
	A_LINE(line);
	TEXT(text);
	CALL;
	CHANGES(*line);
	ENSURES(line->length <= LINE_CAPACITY);
}

LOOP(line_add, 1)
{
	const char *whole = text;

	EACH_TURN;
	CHANGES(*line);
	WITHIN(next, &line->text[0], LINE_CAPACITY);
	WITHIN(text, whole, SIZE_OF_OBJECT(whole) - 1);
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
	WITHIN(first, &digits[0], sizeof(digits) - 1);
	HOLDS(has_at_most_digits(number, OFFSET_OF(first)) && digits[sizeof(digits) - 1] == 0);
}

FAULT(line_add, "*text != '\\0'", "1");
FAULT(line_add_character, "line->length <", "line->length <=");
