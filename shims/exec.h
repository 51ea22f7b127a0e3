/*
 * Programs that are about to start. Those that the server does not watch start at once, and the rest are put to it.
 *
 * Programs that hold keys, such as gpg-agent and ssh-agent, close their memory to their own user, so what they are about
 * to start cannot be read. The new program is open again, and is held and checked before it runs any code of its own.
 */
#ifndef LICTOR_EXEC_H
#define LICTOR_EXEC_H

#include "frame.h"
#include "notice.h"

/* `names` has a name or a pattern on each line. */
void set_watched(const char *names);
void add_cleared(struct frame fields);
/* No program can be at this path. The gate of the same home answers an attempt on it with EALREADY. */
const char *doorbell(void);
/* These two return the answer, unless they leave a question for the server. */
int examine_exec(struct notice *notice, struct buffer *question);
int examine_startup(struct notice *notice, struct buffer *question);
/* Ends a refused program, if it is one that had started. */
void end_refused(uint64_t id);

#endif
