#include "link.h"

#include "node.h"
#include "process.h"
#include "self.h"
#include "system.h"

#include <sys/un.h>

/* Whether a path, or the nearest of its folders that exists, is not root's. */
static bool is_a_users(const char *path) {
	char nearest[PATH_MAX];
	struct stat found = {0};
	snprintf(nearest, sizeof nearest, "%s", path);
	while (stat(nearest, &found) < 0 && base_name(nearest) > nearest) nearest[base_name(nearest) - nearest - 1] = '\0';
	return found.st_uid != 0;
}

/* Mirrors `pathsOf` in src/base/paths.ts. */
const char *socket_path(void) {
	static char path[PATH_MAX];
	if (*path) return path;
	const char *run = getenv("LICTOR_CI"), *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
	char folder[PATH_MAX - sizeof ROOT_STATE "/" SOCKET_NAME];
	if (!home) home = "";
	if (run && *run == '/') snprintf(folder, sizeof folder, "%s/state", run);
	else if (state && *state == '/') snprintf(folder, sizeof folder, "%s/lictor", state);
	else snprintf(folder, sizeof folder, "%s/.local/state/lictor", home);
	bool is_guest = !run && geteuid() == 0 && strncmp(folder, home, strlen(home)) == 0 && is_a_users(folder);
	snprintf(path, sizeof path, "%s%s/" SOCKET_NAME, is_guest ? ROOT_STATE : "", folder);
	return path;
}

/* A socket's address holds about a hundred bytes, so a longer path is reached from inside its folder. */
static bool connect_to_path(int fd, const char *path) {
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	if (strlen(path) < sizeof address.sun_path) {
		memcpy(address.sun_path, path, strlen(path));
		return connect(fd, (struct sockaddr *)&address, sizeof address) == 0;
	}
	char folder[PATH_MAX];
	snprintf(folder, sizeof folder, "%.*s", (int)(base_name(path) - path), path);
	int here = open(".", O_RDONLY | O_CLOEXEC);
	if (here < 0) return false;
	bool connected = chdir(folder) == 0 && connect_to_path(fd, SOCKET_NAME);
	if (fchdir(here) < 0) die("return to the working folder");
	close(here);
	return connected;
}

/* The environment is about to be sent, so the peer must be this same user. */
static bool is_own_peer(int fd, pid_t *pid) {
#ifdef __linux__
	struct ucred peer = {0};
	bool known = getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0;
	*pid = peer.pid;
	return known && peer.uid == geteuid();
#else
	uid_t user;
	gid_t group;
#ifdef LOCAL_PEERPID
	getsockopt(fd, SOL_LOCAL, LOCAL_PEERPID, pid, &(socklen_t){sizeof *pid});
#endif
	(void)pid;
	return getpeereid(fd, &user, &group) == 0 && user == geteuid();
#endif
}

bool connect_to_daemon(struct link *link) {
	const char *setting = getenv("LICTOR_DAEMON");
	if (setting && strcmp(setting, "off") == 0) return false;
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);
	if (fd < 0) return false;
	fcntl(fd, F_SETFD, FD_CLOEXEC);
	stop_blocking(fd);
	pid_t pid = 0;
	if (!connect_to_path(fd, socket_path()) || !is_own_peer(fd, &pid)) {
		close(fd);
		return false;
	}
	*link = (struct link){.in = fd, .out = fd, .server = pid, .is_daemon = true, .heard_at = now_ms()};
	return true;
}

/* Pipes, because Node cannot take up a socket in a sandbox that refuses `getsockopt`. */
void start_private_server(struct link *link) {
	static bool has_started;
	int requests[2], replies[2];
	make_pipe(requests);
	make_pipe(replies);
	pid_t server = fork_or_die();
	if (server == 0) {
		/* What is meant for the command, be it Ctrl-C or a debugger's options, is not meant for the server. */
		setsid();
		unsetenv("NODE_OPTIONS");
		if (dup2(requests[0], STDIN_FILENO) < 0 || dup2(replies[1], STDOUT_FILENO) < 0) die("connect to Node");
		if (!has_started) exec_snapshot();
		exec_node("serve", (char *[]){NULL});
	}
	has_started = true;
	close(requests[0]);
	close(replies[1]);
	stop_blocking(requests[1]);
	stop_blocking(replies[0]);
	*link = (struct link){.in = replies[0], .out = requests[1], .server = server};
}

void disconnect(struct link *link) {
	if (link->in < 0) return;
	if (link->out != link->in) close(link->out);
	close(link->in);
	if (!link->is_daemon) wait_for(link->server);
	release(&link->incoming);
	release(&link->outgoing);
	*link = (struct link){.in = -1, .out = -1};
}

void send_frame(struct link *link, char type, const void *data, size_t size) {
	add_frame(&link->outgoing, type, data, size);
}

void watch_link(const struct link *link, struct pollfd entries[2]) {
	entries[0] = (struct pollfd){.fd = link->in, .events = POLLIN};
	entries[1] = (struct pollfd){.fd = link->outgoing.size > 0 ? link->out : -1, .events = POLLOUT};
}

/* Writes what the server will take now. A server that has gone shows when its last words have been read. */
bool flush_link(struct link *link) {
	if (link->outgoing.size == 0 || link->out < 0) return true;
	ssize_t count = write(link->out, link->outgoing.data + link->sent, link->outgoing.size - link->sent);
	bool is_open = count >= 0 || errno == EAGAIN || errno == EINTR;
	if (count > 0) link->sent += (size_t)count;
	if (!is_open) link->sent = link->outgoing.size;
	if (link->sent > link->outgoing.size / 2) {
		drop_front(&link->outgoing, link->sent);
		link->sent = 0;
	}
	return is_open;
}

/* Reads what has come, which ends the life of earlier frames. Returns false if the server is gone or talks nonsense. */
bool fill_link(struct link *link) {
	drop_front(&link->incoming, link->taken);
	link->taken = 0;
	ssize_t count = read(link->in, reserve(&link->incoming, READ_SIZE), READ_SIZE);
	if (count <= 0) return count < 0 && (errno == EAGAIN || errno == EINTR);
	link->incoming.size += (size_t)count;
	link->heard_at = now_ms();
	return link->incoming.size <= LARGEST_FRAME + HEADER_SIZE + READ_SIZE;
}

bool next_frame(struct link *link, struct frame *frame) {
	if (link->taken == link->incoming.size) return false;
	size_t size = parse_frame(link->incoming.data + link->taken, link->incoming.size - link->taken, frame);
	link->taken += size;
	return size > 0;
}

bool await_frame(struct link *link, struct frame *frame) {
	while (!next_frame(link, frame)) {
		struct pollfd entries[2];
		flush_link(link);
		watch_link(link, entries);
		if (poll(entries, COUNT(entries), link->is_daemon ? PATIENCE_MS : -1) == 0) return false;
		if (entries[0].revents && !fill_link(link)) return false;
	}
	return true;
}
