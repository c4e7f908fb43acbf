/* The GIC's memory-mapped registers, for its drivers and for the virtual one. */
#ifndef GIC_REGISTERS_H
#define GIC_REGISTERS_H

#define GICD_CTLR 0x0000U
#define GICD_TYPER 0x0004U
#define GICD_ICENABLER_EXTENDED 0x1400
#define GICD_IROUTER 0x6000U
#define GIC_PIDR2 0xffe8U
#define GIC_FRAME_SIZE 0x10000U

/* A distributor and a redistributor's second frame have these at the same offsets. */
#define GIC_IGROUPR 0x0080U
#define GIC_ISENABLER 0x0100U
#define GIC_ICENABLER 0x0180U
#define GIC_ISPENDR 0x0200U
#define GIC_ICPENDR 0x0280U
#define GIC_ISACTIVER 0x0300U
#define GIC_ICACTIVER 0x0380U
#define GIC_IPRIORITYR 0x0400U
#define GIC_IPRIORITYR_END 0x0800U
#define GIC_ICFGR 0x0c00U
#define GIC_ICFGR_END 0x0d00U
#define GIC_BIT_ARRAY_SIZE 0x80U

#define GICR_CTLR 0x0000U
#define GICR_TYPER 0x0008U
#define GICR_WAKER 0x0014U

#define GICD_CTLR_ENABLE_GRP0 BIT(0)
#define GICD_CTLR_ENABLE_GRP1 BIT(1)
#define GICD_CTLR_ARE BIT(4)
#define GICD_CTLR_DS BIT(6)
#define GICD_CTLR_RWP BIT(31)
#define GICD_TYPER_ITLINESNUMBER 0x1fU
#define GICD_TYPER_ESPI BIT(8)
#define GICD_TYPER_ESPI_RANGE(typer) FIELD(typer, 27, 5)
#define GICD_TYPER_IDBITS(bits) (((bits)-1U) << 19)
#define GICD_TYPER_NO1N BIT(25)
#define GICR_CTLR_ENABLE_LPIS BIT(0)
#define GICR_CTLR_RWP BIT(3)
#define GICR_TYPER_VLPIS BIT(1)
#define GICR_TYPER_LAST BIT(4)
#define GICR_TYPER_PROCESSOR(number) ((uint64_t)(number) << 8)
#define GICR_TYPER_PPINUM(typer) FIELD(typer, 27, 5)
#define GICR_TYPER_AFFINITY_SHIFT 32
#define GICR_WAKER_PROCESSOR_SLEEP BIT(1)
#define GICR_WAKER_CHILDREN_ASLEEP BIT(2)
#define GIC_PIDR2_GICV3 0x3b

/* GICv2 */
#define GICD_ITARGETSR 0x0800U
#define GICD_SGIR 0x0f00U
#define GICD_CPENDSGIR 0x0f10U
#define GICD_SPENDSGIR 0x0f20U
#define GICD_V2_PIDR2 0x0fe8
#define GICC_CTLR 0x0000U
#define GICC_PMR 0x0004U
#define GICC_IAR 0x000cU
#define GICC_EOIR 0x0010U
#define GICC_APR 0x00d0U
#define GICH_HCR 0x0000U
#define GICH_VTR 0x0004U
#define GICH_VMCR 0x0008U
#define GICH_ELRSR 0x0030U
#define GICH_APR 0x00f0U
#define GICH_LR 0x0100U

#define GICD_TYPER_CPUNUMBER(count) (((count)-1U) << 5)
#define GICD_SGIR_TARGETS_SHIFT 16
#define GICD_SGIR_FILTER(value) FIELD(value, 24, 2)
#define GICD_SGIR_TO_LIST 0
#define GICD_SGIR_TO_OTHERS 1
#define GICD_SGIR_TO_SELF 2
#define GIC_PIDR2_GICV2 0x2b

/* ICC_SGI1R_EL1 */
#define SGIR_TARGETS(value) FIELD(value, 0, 16)
#define SGIR_AFF1_SHIFT 16
#define SGIR_INTID_SHIFT 24
#define SGIR_AFF2_SHIFT 32
#define SGIR_IRM BIT(40)
#define SGIR_RS_SHIFT 44
#define SGIR_AFF3_SHIFT 48
#define SGIR_CLUSTER 0x00fff0ff00ff0000U /* Aff3, RS, Aff2 and Aff1 */

#endif
