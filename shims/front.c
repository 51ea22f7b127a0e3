#include "front.h"

#include "process.h"
#include "self.h"
#include "supervise.h"
#include "system.h"

#include <sys/resource.h>

static const int SIGNALS[] = FORWARDED;

static int channel;

/* The shell is in the same process group, so it has had its own copy of what a terminal sends. */
static bool is_from_keyboard(int number, const siginfo_t *info) {
	if (number != SIGINT && number != SIGQUIT) return false;
#ifdef __linux__
	return info->si_code == SI_KERNEL;
#else
	/* XNU names whoever wrote the key to the terminal as the sender, and that program is outside the terminal's session. */
	int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	bool is_in_front = terminal >= 0 && tcgetpgrp(terminal) == getpgrp();
	close_fd(&terminal);
	return is_in_front && (info->si_pid == 0 || getsid(info->si_pid) != getsid(0));
#endif
}

static void forward(int number, siginfo_t *info, void *context) {
	(void)context;
	int interrupted = errno;
	if (!is_from_keyboard(number, info)) write_all(channel, &(char){(char)number}, 1);
	errno = interrupted;
}

static _Noreturn void end_as(int status) {
	if (!WIFSIGNALED(status)) _exit(WEXITSTATUS(status));
	sigset_t fatal;
	sigemptyset(&fatal);
	sigaddset(&fatal, WTERMSIG(status));
	setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
	signal(WTERMSIG(status), SIG_DFL);
	sigprocmask(SIG_UNBLOCK, &fatal, NULL);
	raise(WTERMSIG(status));
	_exit(128 + WTERMSIG(status));
}

void run_plan(struct link *link, struct frame plan) {
	sigset_t all, before;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	self.ignores_children = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
	int ends[2];
	make_socket_pair(ends);
	adopt_orphans();
	pid_t supervisor = fork_or_die();
	if (supervisor == 0) {
		close(ends[0]);
		supervise(link, plan, ends[1]);
	}

	channel = ends[0];
	close(ends[1]);
	if (link->out != link->in) close(link->out);
	close(link->in);
	struct sigaction forwarding = {.sa_sigaction = forward, .sa_flags = SA_SIGINFO | SA_RESTART};
	for (size_t i = 0; i < COUNT(SIGNALS); i++) sigaction(SIGNALS[i], &forwarding, NULL);
	sigprocmask(SIG_SETMASK, &before, NULL);

	pid_t shell = 0;
	struct ending ending;
	if (read(channel, &shell, sizeof shell) != sizeof shell || read(channel, &ending, sizeof ending) != sizeof ending) {
		/* Without its supervisor, no process behind the gate could start a program again. */
		ending = (struct ending){.status = wait_for(supervisor)};
		if (shell > 0) kill_tree(shell);
		kill_descendants();
		if (WIFSIGNALED(ending.status))
			fputs("lictor: the command was ended, because its supervisor was killed\n", stderr);
		end_as(ending.status);
	}
	if (!ending.lingers) wait_for(supervisor);
	if (!link->is_daemon && link->server > 0) wait_for(link->server);
	end_as(ending.status);
}
