/*
 * The shim that is installed as `lictor` and as `lictor-sh`. It does what Node cannot: start in well under a
 * millisecond, and hold a seccomp listener. It tells a server how it was called, and does as that says: print, send
 * stdin, exit, run a shell or become Node. The server, which is the daemon or a private Node process, does all parsing,
 * judging and condensing.
 *
 * `buildShim` in src/runtime builds it, from every .c file in this folder. Each header says what its unit is for.
 */
#include "front.h"
#include "hello.h"
#include "node.h"
#include "path-shim.h"
#include "prepared.h"
#include "process.h"
#include "self.h"
#include "system.h"
#include "tap.h"

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

static struct buffer input;
static bool has_read_input, has_printed;
/* For a PATH shim: what asks in its place where no daemon answers. */
static char *asking_script;

static void find_self(const char *called) {
#ifdef __APPLE__
	char path[PATH_MAX];
	if (_NSGetExecutablePath(path, &(uint32_t){sizeof path}) == 0) called = path;
#endif
	if (readlink("/proc/self/exe", self.path, sizeof self.path - 1) < 0 && !realpath(called, self.path))
		die("find itself");
	self.is_shell = strncmp(base_name(self.path), "lictor-sh", strlen("lictor-sh")) == 0;
}

/* A standard stream that the caller closed stays closed for the command, and no socket may take its number. */
static void hold_closed_streams(void) {
	for (int fd = 0; fd <= STDERR_FILENO; fd++) {
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR | O_CLOEXEC) < 0) die("open /dev/null");
	}
}

static void read_input(size_t limit) {
	if (!has_read_input && !read_all(STDIN_FILENO, &input, limit)) die("read the input");
	has_read_input = true;
}

/* Gives what was read from stdin, and whatever is left there, to the program that comes next. */
static void put_input_back(void) {
	if (!has_read_input || lseek(STDIN_FILENO, -(off_t)input.size, SEEK_CUR) >= 0) return;
	int ends[2];
	make_pipe(ends);
	pid_t helper = fork_or_die();
	if (helper == 0) {
		if (fork_or_die() > 0) _exit(0);
		for (int fd = STDOUT_FILENO; fd < ends[1]; fd++) close(fd);
		while (input.size > 0 && write_all(ends[1], input.data, input.size)) {
			input.size = 0;
			read_all(STDIN_FILENO, &input, BUFSIZ);
		}
		_exit(0);
	}
	wait_for(helper);
	if (dup2(ends[0], STDIN_FILENO) < 0) die("pass the input on");
	close(ends[0]);
	close(ends[1]);
}

static _Noreturn void become_node(void) {
	put_input_back();
	if (asking_script) {
		restore_signal_mask();
		self.args[1] = asking_script;
		execv(asking_script, self.args + 1);
		die("ask about a program");
	}
	exec_node(self.is_shell ? "sh" : "local", self.args);
}

/* A hook's input goes with the request, which saves a round trip. */
static bool is_hook(void) {
	return !self.is_shell && self.args[0] && strcmp(self.args[0], "hook") == 0 && self.args[1] &&
	       self.args[1][0] != '-';
}

static void send_input(struct link *link) {
	bool may_stream = !self.is_shell && !is_hook();
	read_input(may_stream ? SMALL_INPUT : LARGEST_FRAME);
	if (may_stream && input.size == SMALL_INPUT) {
		disconnect(link);
		become_node();
	}
	send_frame(link, FRAME_INPUT, input.data, input.size);
}

/* Returns only if the server was lost, or would not take the call. */
static void converse(struct link *link) {
	bool has_sent_input = is_hook() && !isatty(STDIN_FILENO);
	send_hello(link, NEW_CALL);
	if (has_sent_input) send_input(link);
	for (struct frame frame; await_frame(link, &frame);) {
		if (frame.type == FRAME_STDOUT || frame.type == FRAME_STDERR) {
			has_printed = true;
			/* The reader has seen enough, as `head` does. */
			if (!print_frame(&frame)) _exit(0);
		} else if (frame.type == FRAME_WANT_INPUT && !has_sent_input) {
			has_sent_input = true;
			send_input(link);
		} else if (frame.type == FRAME_EXIT) {
			const char *field = take_field(&frame);
			if (!field) break;
			int status = atoi(field);
			disconnect(link);
			_exit(status == 0 && self.has_lost_output ? EXIT_FAILURE : status);
		} else if (frame.type == FRAME_USE_NODE) {
			disconnect(link);
			become_node();
		} else if (frame.type == FRAME_PLAN && self.is_shell) {
			put_input_back();
			run_plan(link, frame);
		}
	}
	disconnect(link);
}

int main(int argc, char **argv) {
	if (argc < 1) return EXIT_FAILURE;
	self.args = argv + 1;
	if (argc > 2 && strcmp(argv[1], PATH_SHIM) == 0) asking_script = fork_path_shim(argv + 2);
	sigset_t broken_pipe;
	sigemptyset(&broken_pipe);
	sigaddset(&broken_pipe, SIGPIPE);
	sigprocmask(SIG_BLOCK, &broken_pipe, &self.mask);
	if (argc == 3 && strcmp(argv[1], "--tap") == 0) run_tap(argv[2]);
	find_self(argv[0]);
	hold_closed_streams();

	struct link link;
	struct frame plan;
	if (self.is_shell && load_prepared(&link, &plan)) run_plan(&link, plan);
	if (connect_to_daemon(&link)) converse(&link);
	if (!self.is_shell && !has_printed) become_node();
	/* The first private server starts from a snapshot, which may not suit this machine. */
	for (int left = 2; self.is_shell && left > 0; left--) {
		start_private_server(&link);
		converse(&link);
		if (has_printed) break;
	}
	errno = ECONNRESET;
	die("get an answer");
}
