/* Stands in for the gate on systems without seccomp, where the server plans PATH shims instead. */
#include "gate.h"

#include "notice.h"

#ifndef HAS_SECCOMP

#pragma GCC diagnostic ignored "-Wunused-parameter"

const char *gate_on_offer(void) {
	return "none";
}

void clear_start(struct frame fields) {
	(void)fields;
}

bool install_gate(int channel, const struct gate_settings *settings) {
	return false;
}

int accept_gate(int channel, const struct gate_settings *settings) {
	return -1;
}

char examine_call(int listener, struct buffer *question) {
	return 0;
}

void answer_call(int listener, uint64_t id, int error) {}

bool tell_process(pid_t pid, const struct stat *told, const char *message) {
	return false;
}

bool leave_heir(int listener) {
	return false;
}

void dismiss_heir(void) {}

#endif
