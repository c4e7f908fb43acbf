/* What stands in for input/ in a kernel without it. */
#ifndef INPUT_ABSENT_H
#define INPUT_ABSENT_H

static inline bool input_may_be_on(void)
{
	return false;
}

static inline bool input_is_on(const struct partition *partition)
{
	(void)partition;
	return false;
}

static inline bool input_is_waiting(const struct partition *partition)
{
	(void)partition;
	return false;
}

static inline bool input_seems_empty(struct partition *partition)
{
	(void)partition;
	return true;
}

static inline uint8_t input_take(struct vcpu *vcpu)
{
	(void)vcpu;
	return 0;
}

static inline void input_reset(struct partition *partition)
{
	(void)partition;
}

static inline void input_receive(struct partition *partition)
{
	(void)partition;
}

static inline void input_expect_flush(struct partition *partition, bool expected)
{
	(void)partition;
	(void)expected;
}

static inline bool input_hides(struct partition *partition, uint8_t byte)
{
	(void)partition;
	(void)byte;
	return false;
}

static inline const struct partition *input_open_line(void)
{
	return NULL;
}

static inline void input_extend_line(const struct partition *writer, uint32_t erasable)
{
	(void)writer;
	(void)erasable;
}

static inline void input_close_line(void)
{
}

static inline bool input_shorten_line(const struct partition *writer)
{
	(void)writer;
	return false;
}

#endif
