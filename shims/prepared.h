/*
 * A plan that the hook has left beside a ticket. The entry script names it where its terms hold, and the shell then
 * starts without waiting for a server. In a sandbox a short call needs none at all: it ends by leaving a note for the
 * daemon, which says whether the output can be shown as it is.
 */
#ifndef LICTOR_PREPARED_H
#define LICTOR_PREPARED_H

#include "link.h"

extern struct prepared {
	long long started_at;
	/* The hook's store cannot be written from here, so no file can be kept. */
	bool is_sandboxed;
	/* How much a call may print and still end by a note. Negative where it can leave none. */
	long long most_bytes;
} prepared;

/* Returns false where the call must be put to a server. Otherwise `link` is to the daemon, or to nothing. */
bool load_prepared(struct link *link, struct frame *plan);
/* Takes the frames that a server would have been sent. Returns false, with no `answer`, if the call needs one after all. */
bool end_by_note(const struct buffer *frames, struct buffer *answer);
/* Tells the daemon that the plan is spent. */
void forgo_note(void);

#endif
