/*
 * A QEMU plugin that records every instruction of the kernel that each core begins, and nothing of a guest's.
 * Its arguments are elf=FILE and out=FOLDER. __init__.py reads the files, and says what they hold.
 * They are mapped, so they are whole however QEMU ends.
 */
#include "qemu_plugins.h"
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CORES 64
#define PAGE 4096
#define LINE 64
#define FILE_WORDS (1U << 28) /* the files are sparse */
#define KNOWN_SEGMENTS (1U << 20)
#define MOST_INSTRUCTIONS 0xffff
#define ENDS_SEGMENT 0x10000 /* beside an instruction's number */
#define SIGNATURE 256        /* bytes */

const int qemu_plugin_version = API_VERSION;

struct segment {
	uint32_t run_count;
	struct run {
		uint16_t first, last;
	} runs[];
};

struct words {
	uint32_t count;
	uint32_t each[];
};

static struct core {
	_Alignas(LINE) struct words *segments; /* the one under way lies behind the last */
	struct words *order;
	struct segment *current;
	uint32_t *known; /* a hash table of each segment's place, plus one */
	uint32_t known_count;
} cores[CORES];

static struct {
	const uint8_t *code;
	uint64_t address, size, entry;
} kernel;

static const char *folder;
static uint8_t *reaches_device;
static const uint8_t *_Atomic running_copy;

static void *map_output(const char *name, size_t size)
{
	int file = openat(open(folder, O_DIRECTORY), name, O_RDWR | O_CREAT | O_TRUNC, 0666);
	void *bytes = MAP_FAILED;

	if (file >= 0 && ftruncate(file, (off_t)size) == 0)
		bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	if (bytes == MAP_FAILED)
		err(1, "recorder: %s/%s", folder, name);
	/* Reading ahead would fill megabytes with zeros for the shortest run. */
	madvise(bytes, size, MADV_RANDOM);
	return bytes;
}

static struct words *map_words(unsigned core, const char *kind)
{
	char name[32];

	snprintf(name, sizeof(name), "%u.%s", core, kind);
	return map_output(name, sizeof(uint32_t) * FILE_WORDS);
}

static void start_core(unsigned number)
{
	struct core *core = &cores[number];

	core->segments = map_words(number, "segments");
	core->order = map_words(number, "order");
	core->current = (struct segment *)core->segments->each;
	core->known = calloc(KNOWN_SEGMENTS, sizeof(*core->known));
}

/* Its entry in the table, which is 0 if it is new. */
static uint32_t *look_up(struct core *core, const struct segment *segment)
{
	uint64_t hash = 0;

	for (uint32_t run = 0; run < segment->run_count; run++)
		hash = (hash ^ hash >> 29 ^ segment->runs[run].first ^
			(uint64_t)segment->runs[run].last << 16) *
		       0x9e3779b97f4a7c15;
	for (hash >>= 32;; hash++) {
		uint32_t *entry = &core->known[hash % KNOWN_SEGMENTS];

		if (*entry == 0)
			return entry;

		const struct segment *other = (struct segment *)&core->segments->each[*entry - 1];

		if (other->run_count == segment->run_count &&
		    memcmp(other->runs, segment->runs, segment->run_count * sizeof(struct run)) == 0)
			return entry;
	}
}

static void end_segment(struct core *core)
{
	struct segment *segment = core->current;
	uint32_t *entry = look_up(core, segment);

	if (*entry == 0) {
		*entry = core->segments->count + 1;
		core->known_count++;
		core->current = (struct segment *)&segment->runs[segment->run_count];
		core->current->run_count = 0;
		core->segments->count = (uint32_t)((uint32_t *)core->current - core->segments->each);
	} else {
		segment->run_count = 0;
	}
	core->order->each[core->order->count] = *entry - 1;
	atomic_signal_fence(memory_order_release);
	core->order->count++;
	if (core->known_count > KNOWN_SEGMENTS / 2 || core->segments->count > FILE_WORDS / 2 ||
	    core->order->count > FILE_WORDS / 2)
		errx(1, "recorder: the run is too long");
}

static void on_instruction(unsigned number, void *context)
{
	struct core *core = &cores[number];
	uint16_t instruction = (uint16_t)(uintptr_t)context;

	if (core->current == NULL)
		start_core(number);

	struct segment *segment = core->current;
	struct run *next = &segment->runs[segment->run_count];

	/* QEMU may begin an instruction twice, as it does an atomic one. */
	if (segment->run_count != 0 && (next[-1].last + 1 == instruction || next[-1].last == instruction)) {
		next[-1].last = instruction;
	} else {
		*next = (struct run){instruction, instruction};
		segment->run_count++;
	}
	if ((uintptr_t)context & ENDS_SEGMENT)
		end_segment(core);
}

static void on_access(unsigned core, uint32_t access, uint64_t address, void *context)
{
	const struct target *target = qemu_plugin_get_hwaddr(access, address);

	(void)core;
	if (target != NULL && qemu_plugin_hwaddr_is_io(target))
		reaches_device[(uint16_t)(uintptr_t)context] = 1;
}

/* Those after which the core may be elsewhere for long, and readings of the clock, which every wait has. */
static bool ends_segment(uint32_t word)
{
	bool is_eret = word == 0xd69f03e0, is_smc = (word & 0xffe0001f) == 0xd4000003;
	bool is_wait = word == 0xd503203f || word == 0xd503205f || word == 0xd503207f; /* YIELD, WFE, WFI */
	bool reads_counter = (word & ~0x1fU) == 0xd53be020;

	return is_eret || is_smc || is_wait || reads_counter;
}

static bool is_load_or_store(uint32_t word)
{
	return (word & 0x0a000000) == 0x08000000;
}

static void notice_copy(const uint8_t *bytes, uint64_t address, uint64_t offset)
{
	if (address % PAGE + SIGNATURE <= PAGE && memcmp(bytes, kernel.code + offset, SIGNATURE) == 0)
		running_copy = bytes - offset;
}

/*
 * A guest may have the kernel's virtual addresses, and a loader may put the kernel anywhere. So it is known
 * by its place in QEMU's memory. A copy begins to run at the entry, or in the code before that, which moves
 * the image.
 */
static void on_translation(uint64_t plugin, struct block *block)
{
	(void)plugin;
	for (size_t index = 0; index < qemu_plugin_tb_n_insns(block); index++) {
		struct instruction *instruction = qemu_plugin_tb_get_insn(block, index);
		const uint8_t *bytes = qemu_plugin_insn_haddr(instruction);
		uint64_t address = qemu_plugin_insn_vaddr(instruction);

		if (bytes == NULL)
			return;
		if (index == 0) {
			bool moves = address - kernel.address < kernel.entry;

			notice_copy(bytes, address, moves ? address - kernel.address : kernel.entry);
		}

		uintptr_t offset = (uintptr_t)bytes - (uintptr_t)running_copy;
		uint32_t word;

		if (offset >= kernel.size)
			return;
		memcpy(&word, bytes, sizeof(word));
		if (memcmp(&word, kernel.code + offset, sizeof(word)) != 0)
			continue; /* a test has damaged it */

		void *context = (void *)(offset / sizeof(word) | (ends_segment(word) ? ENDS_SEGMENT : 0));

		qemu_plugin_register_vcpu_insn_exec_cb(instruction, on_instruction, NEEDS_NO_REGISTERS,
						       context);
		if (is_load_or_store(word))
			qemu_plugin_register_vcpu_mem_cb(instruction, on_access, NEEDS_NO_REGISTERS,
							 LOADS_AND_STORES, context);
	}
}

static void read_kernel(const char *path)
{
	int file = open(path, O_RDONLY);
	const uint8_t *elf = mmap(NULL, (size_t)lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);

	if (elf == MAP_FAILED)
		err(1, "recorder: %s", path);

	const Elf64_Ehdr *header = (const Elf64_Ehdr *)elf;
	const Elf64_Shdr *sections = (const Elf64_Shdr *)(elf + header->e_shoff);
	const char *names = (const char *)elf + sections[header->e_shstrndx].sh_offset;

	for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
		if (strcmp(names + section->sh_name, ".text") == 0) {
			kernel.code = elf + section->sh_offset;
			kernel.address = section->sh_addr;
			kernel.size = section->sh_size;
		}
	}
	kernel.entry = header->e_entry - kernel.address;
	if (kernel.entry + SIGNATURE > kernel.size || kernel.size / sizeof(uint32_t) > MOST_INSTRUCTIONS)
		errx(1, "recorder: %s holds no kernel", path);
}

int qemu_plugin_install(uint64_t plugin, const void *about, int count, char **arguments)
{
	(void)about;
	if (count != 2 || strncmp(arguments[0], "elf=", 4) != 0 || strncmp(arguments[1], "out=", 4) != 0)
		errx(1, "recorder: the arguments are elf=FILE,out=FOLDER");
	read_kernel(arguments[0] + 4);
	folder = strdup(arguments[1] + 4);
	reaches_device = map_output("devices", kernel.size / sizeof(uint32_t));
	qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
	return 0;
}
