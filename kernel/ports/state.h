/* A vCPU's long port calls that have not ended. */
#ifndef PORTS_STATE_H
#define PORTS_STATE_H

#include "lib/guest_address.h"
#include <config_layout.h>

#define TRANSFERS 4U

/* A message that waits in a buffer. */
struct message {
	const uint8_t *bytes;
	uint64_t size;    /* 0 if there is none */
	uint64_t written; /* of a sample */
};

struct transfer {
	const struct config_port *port;
	struct guest_address start;
	uint32_t size;
	uint32_t ticket; /* 0 once the call has ended */
	uint64_t checked;
	uint64_t copied;
	/* When putting: */
	uint8_t *entry;
	uint32_t buffers_filled;
	uint32_t buffers_published;
	/* When getting: */
	struct message message;
	uint64_t saved; /* of what the guest had there, for a port with an undo_entry */
	uint64_t restored;
};

struct transfers {
	struct transfer each[TRANSFERS];
	struct transfer *publishing; /* for WORK_PUBLISH */
	uint32_t last_ticket;
};

#endif
