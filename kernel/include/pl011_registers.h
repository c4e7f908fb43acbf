/* The PL011's registers, for its driver and for the virtual one. */
#ifndef PL011_REGISTERS_H
#define PL011_REGISTERS_H

#define UARTDR 0x000U
#define UARTFR 0x018U
#define UARTILPR 0x020U
#define UARTCR 0x030U
#define UARTIFLS 0x034U
#define UARTIMSC 0x038U
#define UARTRIS 0x03cU
#define UARTMIS 0x040U
#define UARTICR 0x044U
#define UARTPERIPHID0 0xfe0U
#define PL011_SIZE 0x1000U

#define UARTFR_BUSY BIT(3)
#define UARTFR_RXFE BIT(4)
#define UARTFR_TXFF BIT(5)
#define UARTFR_TXFE BIT(7)
#define UARTCR_UARTEN BIT(0)
#define UARTCR_TXE BIT(8)
#define UARTCR_RXE BIT(9)
#define UARTIFLS_HALF_FULL 0x12
#define UARTINT_RX BIT(4)
#define UARTINT_TX BIT(5)

#endif
