/* The supervisor's dealings with its server: questions, answers, and finding another if this one is lost. */
#ifndef LICTOR_SERVER_H
#define LICTOR_SERVER_H

#include "run.h"

bool is_alone(const struct run *run);
void send_status(struct run *run);
struct frame plan_without_seccomp(struct run *run);
void reconnect(struct run *run, bool may_use_daemon);
bool end_unserved(struct run *run);
void abandon_silent_daemon(struct run *run);
void hear_call(struct run *run);
void hear_server(struct run *run);

#endif
