/* The little that we use of QEMU's interface for TCG plugins, as its manual gives it. Debian ships no header.
 */
#ifndef QEMU_PLUGINS_H
#define QEMU_PLUGINS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NEEDS_NO_REGISTERS 0
#define LOADS_AND_STORES 3

struct block;
struct instruction;
struct target;

/* A plugin defines this one. */
int qemu_plugin_install(uint64_t plugin, const void *about, int count, char **arguments);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*translated)(uint64_t, struct block *));
size_t qemu_plugin_tb_n_insns(const struct block *block);
struct instruction *qemu_plugin_tb_get_insn(const struct block *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct instruction *instruction);
/* Where it lies in QEMU's own memory, or NULL. */
void *qemu_plugin_insn_haddr(const struct instruction *instruction);
void qemu_plugin_register_vcpu_insn_exec_cb(struct instruction *instruction, void (*begins)(unsigned, void *),
					    int needs, void *context);
void qemu_plugin_register_vcpu_mem_cb(struct instruction *instruction,
				      void (*accessed)(unsigned, uint32_t, uint64_t, void *), int needs,
				      int kinds, void *context);
struct target *qemu_plugin_get_hwaddr(uint32_t access, uint64_t address);
bool qemu_plugin_hwaddr_is_io(const struct target *target);

#endif
