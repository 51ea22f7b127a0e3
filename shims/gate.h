/*
 * The seccomp gate. Some system calls in the command's process tree wait for the supervisor, which answers most at once
 * and puts the rest to the server. Where there is no seccomp, `gate_on_offer` says so and the rest is never called.
 */
#ifndef LICTOR_GATE_H
#define LICTOR_GATE_H

#include "frame.h"

struct gate_settings {
	const char *shell, *watched;
	bool watches_files;
	/* The devices of the terminals that lictor gave the command, or zeros. */
	dev_t terminals[2];
};

const char *gate_on_offer(void);
/* Lets a watched program start unasked. The fields are its folder, its file and its arguments as a list. */
void clear_start(struct frame fields);
bool install_gate(int channel, const struct gate_settings *settings);
int accept_gate(int channel, const struct gate_settings *settings);
/* Answers the next held call, or leaves a question and returns the type of its frame. */
char examine_call(int listener, struct buffer *question);
void answer_call(int listener, uint64_t id, int error);
bool tell_process(pid_t pid, const struct stat *told, const char *message);
bool leave_heir(int listener);
void dismiss_heir(void);

#endif
