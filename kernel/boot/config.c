#include "boot/boot.h"
#include "console/console.h"
#include <board.h>
#include <config.h>
#include <profile.h>

#define LARGEST_BLOB ((uint64_t)BOARD_BLOB_LIMIT - BOARD_LOAD_ADDRESS - CONFIG_BLOB_OFFSET)

static bool size_is_sound(const struct config_header *header)
{
	return (header->size == (uint32_t)~header->size_complement) && (header->size != 0U) &&
	       ((header->size % CONFIG_PAGE_SIZE) == 0U) && (header->size <= LARGEST_BLOB);
}

void config_check(void)
{
	const struct config_header *header = config();

	if (header->magic != CONFIG_MAGIC) {
		panic("the configuration is missing or damaged: wrong magic number");
	}
	if (header->version != CONFIG_FORMAT_VERSION) {
		panic("the configuration is damaged, or in another format version");
	}
	if (!size_is_sound(header)) {
		panic("the configuration is damaged: wrong size");
	}
	if (header->checksum !=
	    machine_crc32(machine_blob() + CONFIG_CHECKSUM_START, header->size - CONFIG_CHECKSUM_START)) {
		panic("the configuration is damaged: wrong checksum");
	}
	if (header->profile > PROFILE_NUMBER) {
		panic("the configuration needs a kernel of a larger profile");
	}
	config_check_counter();
}

void config_check_counter(void)
{
	if (config()->counter_frequency != machine_counter_frequency()) {
		panic_with_value("the counter's frequency in Hz is ", machine_counter_frequency(),
				 config()->counter_frequency, 10);
	}
}
