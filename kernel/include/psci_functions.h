/* PSCI 1.1 and the calling convention: what the kernel asks of the firmware, and a partition of the kernel.
 */
#ifndef PSCI_FUNCTIONS_H
#define PSCI_FUNCTIONS_H

#define PSCI_BASE 0x84000000U
#define PSCI_64_BIT 0x40000000U
#define PSCI_FUNCTION_COUNT 32U

#define PSCI_VERSION 0U
#define PSCI_CPU_SUSPEND 1
#define PSCI_CPU_OFF 2
#define PSCI_CPU_ON 3U
#define PSCI_AFFINITY_INFO 4
#define PSCI_MIGRATE_INFO_TYPE 6
#define PSCI_SYSTEM_OFF 8
#define PSCI_SYSTEM_RESET 9
#define PSCI_FEATURES 10U
#define PSCI_SYSTEM_RESET2 18U

#define SMCCC_VERSION 0x80000000U
#define SMCCC_ARCH_FEATURES 0x80000001U
#define SMCCC_1_1 0x10001
#define SMCCC_NOT_SUPPORTED (-1)

#endif
