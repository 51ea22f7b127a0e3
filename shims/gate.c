#include "gate.h"

#include "disguise.h"
#include "exec.h"
#include "filter.h"
#include "memory.h"
#include "pids.h"
#include "system.h"
#include "watch.h"

#ifdef HAS_SECCOMP

#include <sys/prctl.h>
#include <sys/syscall.h>

/* Newer than some systems' headers. */
#define PIDFD_GETFD 438

static pid_t heir;

union descriptor_message {
	struct cmsghdr header;
	char space[CMSG_SPACE(sizeof(int))];
};

/* A process tree can have only one listener, so a nested `lictor-sh` leans on the one that is there. */
const char *gate_on_offer(void) {
	if (prctl(PR_GET_SECCOMP) != SECCOMP_MODE_FILTER) return "seccomp";
	execv(doorbell(), (char *[]){"", NULL});
	return errno == EALREADY ? "outer" : "seccomp";
}

void clear_start(struct frame fields) {
	add_cleared(fields);
}

/* Runs in the process that becomes the shell, and sends the listener to the supervisor. */
bool install_gate(int channel, const struct gate_settings *settings) {
	unsigned purposes = 1U << EXEC | 1U << STARTUP | 1U << CHILD_HANDLER;
	if (settings->terminals[0] || settings->terminals[1]) purposes |= 1U << TERMINAL_TEST;
	if (settings->watches_files) purposes |= FILE_PURPOSES;
	int listener = load_filter(purposes);
	if (listener < 0) return false;
	union descriptor_message control = {
	    .header = {.cmsg_len = CMSG_LEN(sizeof listener), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}
	};
	memcpy(CMSG_DATA(&control.header), &listener, sizeof listener);
	struct msghdr message = {
	    .msg_iov = &(struct iovec){"", 1}, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control
	};
	/* While a copy of the listener stayed open here, an exec would wait on it even with the supervisor gone. */
	return sendmsg(channel, &message, 0) == 1 && close(listener) == 0;
}

/* Returns the listener, or -1. The shell's own start is the proof that each step of the gate works here. */
int accept_gate(int channel, const struct gate_settings *settings) {
	union descriptor_message control = {0};
	struct msghdr message = {
	    .msg_iov = &(struct iovec){&(char){0}, 1},
	    .msg_iovlen = 1,
	    .msg_control = &control,
	    .msg_controllen = sizeof control
	};
	bool has_proc = own_listed_pid() > 0;
	if (recvmsg(channel, &message, MSG_CMSG_CLOEXEC) != 1 || control.header.cmsg_type != SCM_RIGHTS) return -1;
	int listener;
	memcpy(&listener, CMSG_DATA(&control.header), sizeof listener);
	prepare_listener(listener);

	struct pollfd entries[] = {{.fd = listener, .events = POLLIN}, {.fd = channel, .events = POLLIN}};
	struct notice exec;
	struct buffer path = {0};
	bool works = has_proc && poll(entries, COUNT(entries), -1) > 0 && entries[0].revents & POLLIN &&
	             receive_notice(listener, &exec) && exec.pid > 0 && copy_text(&exec, exec.args[1], &path) &&
	             strcmp(path.data, settings->shell) == 0 && answer_notice(listener, exec.id, 0);
	release(&path);
	set_watched(settings->watched);
	prepare_disguise(settings->terminals);
	if (!works) close_fd(&listener);
	return listener;
}

char examine_call(int listener, struct buffer *question) {
	struct notice notice;
	if (!receive_notice(listener, &notice)) return 0;
	int error = 0;
	switch (notice.call->purpose) {
	case EXEC: error = examine_exec(&notice, question); break;
	case STARTUP: error = examine_startup(&notice, question); break;
	case CHILD_HANDLER: error = restart_after_children(&notice); break;
	case TERMINAL_TEST: error = hide_terminal(&notice); break;
	default: examine_change(&notice, question);
	}
	if (question->size > 0) return notice.call->purpose >= OPEN ? FRAME_CHANGE : FRAME_QUESTION;
	answer_notice(listener, notice.id, error);
	return 0;
}

void answer_call(int listener, uint64_t id, int error) {
	if (error) end_refused(id);
	answer_notice(listener, id, error);
}

/*
 * Writes to a process's stderr, unless that is the one already `told`, or /dev/null. An agent inside the gate reads the
 * stderr of its own tool calls, and not that of `lictor-sh`.
 */
bool tell_process(pid_t pid, const struct stat *told, const char *message) {
	char path[32];
	struct stat stream, nowhere;
	snprintf(path, sizeof path, "/proc/%d/fd/2", pid);
	if (stat(path, &stream) < 0 || stat("/dev/null", &nowhere) < 0) return false;
	if (is_same_file(&stream, told) || is_same_file(&stream, &nowhere)) return false;
	/* Only a copy of the descriptor reaches a socket, and shares a file's position. */
	int process = own_listed_pid() == getpid() ? open_pidfd(pid, 0) : -1;
	int fd = (int)syscall(PIDFD_GETFD, process, STDERR_FILENO, 0);
	if (fd < 0) fd = open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	bool has_room = poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, 0) > 0;
	bool written = has_room && write(fd, message, strnlen(message, PIPE_BUF)) > 0;
	close_fd(&fd);
	close_fd(&process);
	return written;
}

/*
 * With no listener, no background job could start a program again. So a copy of this process sleeps, and returns true if
 * this one is killed. It is made with no signal for its end, which hides it from an ordinary wait for children.
 */
bool leave_heir(int listener) {
	int life[2];
	make_pipe(life);
	heir = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);
	close(life[heir == 0]);
	if (heir != 0) return false;
	prctl(PR_SET_NAME, "gate-standby");
	while (read(life[0], &(char){0}, 1) < 0 && errno == EINTR) continue;
	close(life[0]);
	fail_unanswered(listener);
	return true;
}

void dismiss_heir(void) {
	if (heir > 0 && kill(heir, SIGKILL) == 0) waitpid(heir, NULL, __WCLONE);
}

#endif
