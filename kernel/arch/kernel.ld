/* Each part has a fixed place, so that nothing in the kernel moves with the description. */
#ifndef __ASSEMBLER__
#define __ASSEMBLER__ 1
#endif
#include <board.h>
#include <config_layout.h>

#define VECTOR(number) . = vectors + 0x80 * number; KEEP(*(.text.vector_##number))

ENTRY(reset)

PHDRS
{
	text PT_LOAD FLAGS(5);
	rodata PT_LOAD FLAGS(4);
	data PT_LOAD FLAGS(6);
	config PT_LOAD FLAGS(4);
	images PT_LOAD FLAGS(4);
}

SECTIONS
{
	/* Apart from .text, as it holds the image's size. */
	.head BOARD_LOAD_ADDRESS + CONFIG_TEXT_OFFSET : { KEEP(*(.head)) } :text

	/* These two end on a multiple of 16, which the checksum takes at a time. */
	.text : {
		text_start = .;
		*(.text.move)

		/* Routines fill what the vectors' alignment would waste. */
		*(.text.reset .text.memcpy .text.arch_save_registers)
#if !BOARD_MISREADS_COUNTER && !BOARD_HAS_ERRATUM_1508412 /* which lengthen the others */
		*(.text.arch_zero)
#endif
		*(.text.arch_load_registers)
#if !BOARD_SPECULATES /* which lengthens each return */
		*(.text.machine_crc32)
#endif
		filling_end = .;
		*(.text.vectors) /* the defences' */

		/* Others lie behind the vectors that are little more than a branch. */
		KEEP(*(.text.vector_0)) *(.text.machine_enter)
		VECTOR(1) *(.text.machine_load)
		VECTOR(2)
#if !BOARD_MISREADS_COUNTER
		*(.text.machine_spin_until)
#endif
		VECTOR(3)
		VECTOR(4)
		VECTOR(5)
		VECTOR(6)
		VECTOR(7)
		VECTOR(8)
		VECTOR(9)
		VECTOR(10) *(.text.entry_enable_mmu)
		VECTOR(11)
		VECTOR(12) *(.text.arch_flush)
		VECTOR(13)
#if BOARD_GIC_VERSION == 3
		*(.text.prepare_el2)
#endif
		VECTOR(14) *(.text.memset)
		VECTOR(15)

		*(.text .text.*)
		. = ALIGN(16);
	} :text
	ASSERT(move_image_end <= BOARD_LOAD_ADDRESS + CONFIG_PAGE_SIZE, "move_image is not in the first page")
	ASSERT(filling_end <= text_start + 0x800, "too much lies before the vectors")

	.rodata BOARD_LOAD_ADDRESS + CONFIG_RODATA_OFFSET : {
		*(.rodata .rodata.*)
		. = ALIGN(16);
	} :rodata
	text_size = SIZEOF(.text);
	rodata_size = SIZEOF(.rodata);

	.bss BOARD_LOAD_ADDRESS + CONFIG_DATA_OFFSET (NOLOAD) : {
		bss_start = .;
		*(.bss .bss.*)
		. = ALIGN(64);
		bss_end = .;
		*(.stacks)
	} :data

	/* A reset does not reload the image, so no variable may have a first value. */
	.data : { *(.data .data.*) } :data
	ASSERT(SIZEOF(.data) == 0, "the kernel has initialised data")

	.config BOARD_LOAD_ADDRESS + CONFIG_BLOB_OFFSET : { KEEP(*(.config)) } :config
	.images IMAGES_ADDRESS : { KEEP(*(.images .images.*)) } :images

	image_size = ABSOLUTE(ADDR(.images) + SIZEOF(.images)) - BOARD_LOAD_ADDRESS;

	/DISCARD/ : { *(.comment .note .note.* .eh_frame) }
}
