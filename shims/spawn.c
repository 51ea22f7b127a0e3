#include "spawn.h"

#include "gate.h"
#include "prepared.h"
#include "process.h"
#include "self.h"
#include "system.h"
#include "zones.h"

/* The shell gets the plan's own arguments, and then this program's as the exact bytes that they were, less a few. */
bool read_plan(struct frame frame, struct plan *plan) {
	plan->text.size = plan->argv.size = 0;
	append(&plan->text, frame.data, frame.size);
	frame.data = plan->text.data;
	char *gated, *skipped, *leading;
	char **fields[] = {&plan->context, &gated, &plan->output, &plan->shell, &skipped, &plan->watched, &leading};
	for (size_t i = 0; i < COUNT(fields); i++) {
		if (!(*fields[i] = take_field(&frame))) return false;
	}
	for (int left = atoi(leading); left > 0; left--) {
		char *arg = take_field(&frame);
		if (!arg) return false;
		append(&plan->argv, &arg, sizeof arg);
	}
	/* The zones of the file watch end at an empty field. */
	add_zones(frame);
	plan->watches_files = frame.size > 0 && *frame.data && !prepared.is_sandboxed;
	for (char *zone; (zone = take_field(&frame)) && *zone;) continue;
	char **args = self.args;
	for (int left = atoi(skipped); left > 0 && *args; left--) args++;
	add_args(&plan->argv, args);
	if (!*plan->shell && !(plan->shell = *args)) return false;
	plan->is_gated = *gated == '1';
	plan->settings = frame;
	return true;
}

static _Noreturn void exec_shell(const struct plan *plan, const int outputs[2], int gate_channel,
                                 const struct gate_settings *gate) {
	for (int stream = 0; stream < 2; stream++) {
		if (outputs[stream] >= 0 && dup2(outputs[stream], STDOUT_FILENO + stream) < 0) die("redirect the output");
	}
	struct frame settings = plan->settings;
	for (char *setting; (setting = take_field(&settings));) {
		if (strchr(setting, '=')) putenv(setting);
		else unsetenv(setting);
	}
	signal(SIGCHLD, self.ignores_children ? SIG_IGN : SIG_DFL);
	restore_signal_mask();
	if (gate_channel >= 0 && !install_gate(gate_channel, gate)) _exit(EXIT_FAILURE);
	execv(plan->shell, (char **)(void *)plan->argv.data);
	fprintf(stderr, "lictor: cannot start %s: %s\n", plan->shell, strerror(errno));
	_exit(NOT_FOUND);
}

/* Returns -1, with nothing having run, if the plan is for the seccomp gate and that does not work here. */
pid_t spawn_shell(const struct plan *plan, const int outputs[2], int *listener) {
	int channel[2] = {-1, -1};
	struct gate_settings gate = {.shell = plan->shell, .watched = plan->watched, .watches_files = plan->watches_files};
	for (int stream = 0; stream < 2; stream++) {
		struct stat sink;
		if (fstat(outputs[stream], &sink) == 0 && S_ISCHR(sink.st_mode)) gate.terminals[stream] = sink.st_rdev;
	}
	if (plan->is_gated) make_socket_pair(channel);
	pid_t supervisor = getpid(), shell = fork_or_die();
	if (shell == 0) {
		end_with_parent(supervisor);
		exec_shell(plan, outputs, channel[1], &gate);
	}

	close_fd(&channel[1]);
	*listener = plan->is_gated ? accept_gate(channel[0], &gate) : -1;
	close_fd(&channel[0]);
	if (!plan->is_gated || *listener >= 0) return shell;
	kill(shell, SIGKILL);
	wait_for(shell);
	return -1;
}
