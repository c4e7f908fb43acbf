/* The listeners' part of a vCPU that sends. */
#ifndef LISTENERS_STATE_H
#define LISTENERS_STATE_H

#include <config.h>

/* Of a queue with more standbys than a step can tell of a message. */
struct untold {
	struct config_table listeners;
};

#endif
