/* The state of one command, as its supervisor holds it. */
#ifndef LICTOR_RUN_H
#define LICTOR_RUN_H

#include "output.h"
#include "spawn.h"

enum phase {
	RUNNING,
	DRAINING,  /* The shell has ended; its output has not. */
	REPORTING, /* The server has the exit status, and is printing what it has to say. */
	REPORTED,  /* It has said all, or there is no server to be had. */
	LINGERING, /* The call is over, and background jobs are not. */
};

struct run {
	enum phase phase;
	long long deadline;
	struct plan plan;
	struct link link;
	int losses;
	/* It runs on a prepared plan, and has needed no server so far. */
	bool is_unserved;
	struct output output;
	/* Frames that await an answer, so that they can be put to another server. */
	struct buffer questions;
	struct stat shell_stderr;
	int front, listener;
	pid_t shell;
	int status;
	bool has_children;
	/* It has taken the place of a supervisor that was killed, so the background jobs are not its children. */
	bool is_heir;
};

#endif
