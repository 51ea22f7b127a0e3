/* The first frame of a call, which says how this program was called. */
#ifndef LICTOR_HELLO_H
#define LICTOR_HELLO_H

#include "link.h"

/* Where a call in progress stands. `Hello` in src/runtime/protocol.ts explains each field. */
struct standing {
	const char *context;
	long long output_offset, passed, running_ms;
};

#define NEW_CALL ((struct standing){.context = "", .running_ms = -1})

void send_hello(struct link *link, struct standing standing);

#endif
