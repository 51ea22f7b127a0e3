#include "supervise.h"

#include "gate.h"
#include "prepared.h"
#include "process.h"
#include "self.h"
#include "server.h"
#include "system.h"

#include <dirent.h>

/* Above this much unsent output, the command waits for the server. */
#define BACKLOG_SIZE (1 << 20)

#define DAEMON_SILENCE_MS 5000

/* A status as `waitpid` gives it. */
#define EXITED_WITH_FAILURE (EXIT_FAILURE << 8)

enum entry { LINK_IN, LINK_OUT, FRONT, CHILDREN, GATE, SOURCES, ENTRIES = SOURCES + 2 };

static int children[2];

static void note_child(int number) {
	(void)number;
	int interrupted = errno;
	if (write(children[1], "", 1) < 0) errno = interrupted;
}

static void watch_children(void) {
	make_pipe(children);
	stop_blocking(children[0]);
	stop_blocking(children[1]);
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = note_child, .sa_flags = SA_RESTART | SA_NOCLDSTOP}, NULL);
	sigset_t child;
	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	sigprocmask(SIG_UNBLOCK, &child, NULL);
}

static bool has_sources(const struct run *run) {
	return run->output.sources[0] >= 0 || run->output.sources[1] >= 0;
}

static void start(struct run *run, struct frame frame) {
	for (;;) {
		errno = EPROTO;
		if (frame.type != FRAME_PLAN || !read_plan(frame, &run->plan)) die("follow the plan for this command");
		int sinks[2];
		open_output(&run->output, run->plan.output, sinks);
		fstat(sinks[1] >= 0 ? sinks[1] : STDERR_FILENO, &run->shell_stderr);
		run->shell = spawn_shell(&run->plan, sinks, &run->listener);
		for (int stream = 0; stream < 2; stream++) {
			close_fd(&sinks[stream]);
			if (run->shell < 0) close_fd(&run->output.sources[stream]);
		}
		if (run->shell > 0) break;
		frame = plan_without_seccomp(run);
	}
	/* Out of reach of a kill that is aimed at the caller's process group, so as to clean up after it. */
	setsid();
	close(STDIN_FILENO);
	if (open("/dev/null", O_RDONLY) < 0) die("open /dev/null");
}

static void note_ending(struct run *run, int status) {
	run->status = status;
	run->phase = DRAINING;
	run->deadline = now_ms() + GRACE_MS;
}

static void reap(struct run *run) {
	char wakeups[64];
	while (read(children[0], wakeups, sizeof wakeups) == sizeof wakeups) continue;
	int status;
	pid_t child;
	while ((child = waitpid(-1, &status, WNOHANG)) > 0) {
		if (child == run->shell && run->phase == RUNNING) note_ending(run, status);
	}
	run->has_children = child == 0;
}

/* The caller may be waiting for its pipes to close. Files and terminals still get what background jobs print. */
static void let_caller_go(void) {
	int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
		struct stat stream;
		if (fstat(fd, &stream) < 0 || !(S_ISREG(stream.st_mode) || S_ISCHR(stream.st_mode))) dup2(nowhere, fd);
	}
	close(nowhere);
	DIR *descriptors = opendir("/dev/fd");
	for (struct dirent *entry; descriptors && (entry = readdir(descriptors));) {
		int fd = atoi(entry->d_name);
		if (fd > STDERR_FILENO && fcntl(fd, F_GETFD) == 0) close(fd);
	}
	if (descriptors) closedir(descriptors);
	if (chdir("/") < 0) die("leave the working folder");
}

static void finish(struct run *run) {
	run->phase = LINGERING;
	disconnect(&run->link);
	forget_output(&run->output);
	reap(run);
	if (run->status == 0 && self.has_lost_output) run->status = EXITED_WITH_FAILURE;
	struct ending ending = {.status = run->status, .lingers = run->has_children || has_sources(run)};
	if (ending.lingers) let_caller_go();
	write_all(run->front, &ending, sizeof ending);
	close_fd(&run->front);
	while (ending.lingers && run->listener >= 0 && leave_heir(run->listener)) {
		run->is_heir = true;
		run->questions.size = 0;
	}
	if (ending.lingers && run->questions.size > 0 && !is_alone(run)) reconnect(run, true);
}

static bool is_condensing(const struct run *run) {
	return run->phase < REPORTING && !is_alone(run);
}

static bool read_output(struct run *run, int stream) {
	return is_condensing(run) ? collect_output(&run->output, stream, &run->link) : pass_output_on(&run->output, stream);
}

/* Node takes a while to start, which a command that goes on for longer does not notice. */
static long long server_due(const struct run *run) {
	if (!run->is_unserved) return LLONG_MAX;
	long long printed = run->output.kept_bytes[1] + (long long)run->output.batch.size;
	return printed > prepared.most_bytes ? 0 : run->phase == REPORTING ? LLONG_MAX : prepared.started_at + UNSERVED_MS;
}

static void report(struct run *run) {
	for (int stream = 0; stream < 2; stream++) {
		for (int left = LAST_READS; left > 0 && read_output(run, stream); left--) continue;
	}
	if (is_alone(run)) {
		run->phase = REPORTED;
		return;
	}
	run->phase = REPORTING;
	send_batch(&run->output, &run->link);
	if (!run->is_unserved) send_status(run);
	else if (server_due(run) > 0 && end_unserved(run)) run->phase = REPORTED;
	else reconnect(run, false);
}

static void hear_front(struct run *run) {
	char number;
	if (read(run->front, &number, 1) == 1) {
		if (run->phase == RUNNING) kill(run->shell, number);
		return;
	}
	/* The front was killed outright. What is left would only keep the caller waiting on its pipes. */
	close_fd(&run->front);
	if (run->phase == RUNNING) {
		kill_tree(run->shell);
		kill(run->shell, SIGKILL);
		note_ending(run, wait_for(run->shell));
	}
	kill_descendants();
}

static bool awaits_daemon(const struct run *run) {
	return run->link.is_daemon && (run->phase == REPORTING || run->questions.size > 0 || run->link.outgoing.size > 0);
}

static bool has_idle_link(const struct run *run) {
	return run->phase == LINGERING && run->link.in >= 0 && run->questions.size == 0;
}

static int poll_timeout(const struct run *run) {
	long long due = server_due(run);
	if (awaits_daemon(run)) due = run->link.heard_at + DAEMON_SILENCE_MS;
	if ((run->phase == DRAINING || has_idle_link(run)) && run->deadline < due) due = run->deadline;
	if (run->output.batch.size > 0 && run->output.batch_due < due) due = run->output.batch_due;
	if (due == LLONG_MAX) return -1;
	long long left = due - now_ms();
	return left > 0 ? (int)left : 0;
}

static void meet_deadlines(struct run *run) {
	long long now = now_ms();
	if (now >= run->output.batch_due) send_batch(&run->output, &run->link);
	if (run->phase == DRAINING && (now >= run->deadline || !has_sources(run))) report(run);
	if (now >= server_due(run)) reconnect(run, false);
	if (has_idle_link(run) && now >= run->deadline) disconnect(&run->link);
}

static void turn(struct run *run) {
	flush_link(&run->link);
	struct pollfd entries[ENTRIES];
	bool takes_output = run->phase != REPORTING && run->link.outgoing.size < BACKLOG_SIZE;
	watch_link(&run->link, entries);
	entries[FRONT] = (struct pollfd){.fd = run->front, .events = POLLIN};
	entries[CHILDREN] = (struct pollfd){.fd = children[0], .events = POLLIN};
	entries[GATE] = (struct pollfd){.fd = run->listener, .events = POLLIN};
	for (int stream = 0; stream < 2; stream++) {
		entries[SOURCES + stream] =
		    (struct pollfd){.fd = takes_output ? run->output.sources[stream] : -1, .events = POLLIN};
	}
	if (poll(entries, ENTRIES, poll_timeout(run)) < 0) return;
	bool is_silent = awaits_daemon(run) && now_ms() >= run->link.heard_at + DAEMON_SILENCE_MS;

	if (entries[GATE].revents & POLLIN) hear_call(run);
	else if (entries[GATE].revents & POLLHUP) close_fd(&run->listener);
	for (int stream = 0; stream < 2; stream++) {
		if (entries[SOURCES + stream].revents) read_output(run, stream);
	}
	if (entries[CHILDREN].revents) reap(run);
	if (entries[FRONT].revents) hear_front(run);
	if (entries[LINK_IN].revents) hear_server(run);
	else if (is_silent) abandon_silent_daemon(run);
	meet_deadlines(run);
	if (run->phase == REPORTED) finish(run);
}

void supervise(struct link *link, struct frame plan, int front) {
	static struct run run;
	run = (struct run){.link = *link, .front = front, .has_children = true, .is_unserved = link->in < 0};
	adopt_orphans();
	watch_children();
	start(&run, plan);
	write_all(front, &run.shell, sizeof run.shell);
	while (run.phase != LINGERING || run.has_children || has_sources(&run) || (run.is_heir && run.listener >= 0))
		turn(&run);
	dismiss_heir();
	_exit(0);
}
