#include "prepared.h"

#include "gate.h"
#include "hello.h"
#include "self.h"
#include "system.h"

#include <time.h>

/* The daemon may be gone, or busy. Once it has taken the note, it may have many changed files to record. */
#define UNTAKEN_MS 100
#define UNANSWERED_MS 10000
#define SHORTEST_NAP_NS 50000

struct prepared prepared;

static const char *note, *answer_file;

static bool read_file(const char *path, struct buffer *into) {
	into->size = 0;
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool is_read = fd >= 0 && read_all(fd, into, LARGEST_FRAME);
	close_fd(&fd);
	return is_read;
}

static bool has_passed(const char *epoch_ms) {
	struct timespec time;
	clock_gettime(CLOCK_REALTIME, &time);
	return time.tv_sec * 1000LL + time.tv_nsec / 1000000 >= atoll(epoch_ms);
}

static void choose_note(struct frame notes, long long most_bytes) {
	prepared.most_bytes = -1;
	for (const char *path; !note && (path = take_field(&notes));) {
		char folder[PATH_MAX];
		snprintf(folder, sizeof folder, "%.*s", (int)(base_name(path) - path), path);
		if (access(folder, W_OK) < 0) continue;
		note = path;
		prepared.most_bytes = most_bytes;
	}
}

bool load_prepared(struct link *link, struct frame *plan) {
	static struct buffer bytes;
	const char *file = getenv(PLAN_VARIABLE);
	if (!file) return false;
	bool is_read = read_file(file, &bytes), is_sandboxed = access(file, W_OK) < 0;
	unsetenv(PLAN_VARIABLE);
	struct frame terms, frame;
	size_t at = is_read ? parse_frame(bytes.data, bytes.size, &terms) : 0;
	size_t size = at > 0 && terms.type == FRAME_PREPARED ? parse_frame(bytes.data + at, bytes.size - at, plan) : 0;
	if (size == 0) return false;
	const char *protocol = take_field(&terms), *expiry = take_field(&terms), *most_bytes = take_field(&terms);
	answer_file = take_field(&terms);
	if (!answer_file || strcmp(protocol, PROTOCOL) != 0 || has_passed(expiry) || access(answer_file, F_OK) == 0)
		return false;
	if (strcmp(gate_on_offer(), "seccomp") != 0) return false;

	*link = (struct link){.in = -1, .out = -1};
	if (!is_sandboxed && !connect_to_daemon(link)) return false;
	prepared = (struct prepared){.started_at = now_ms(), .is_sandboxed = is_sandboxed};
	for (at += size; (size = parse_frame(bytes.data + at, bytes.size - at, &frame)); at += size) clear_start(frame);
	/* The hello leaves once the shell has started, as the daemon would take this process's turn on the processor. */
	if (is_sandboxed) choose_note(terms, atoll(most_bytes));
	else send_hello(link, (struct standing){.context = plan->data, .running_ms = 0});
	return true;
}

/*
 * A note may hold secrets, so it is a named pipe, whose content reaches no disk and goes with this process. Returns the
 * descriptor that keeps it, or -1. The daemon must not see half of it.
 */
static int leave_note(const struct buffer *frames) {
	const char *path = note;
	char draft[PATH_MAX];
	note = NULL;
	if (!path) return -1;
	snprintf(draft, sizeof draft, "%s.draft", path);
	if (mkfifo(draft, S_IRUSR | S_IWUSR) < 0) return -1;
	int fd = open(draft, O_RDWR | O_NONBLOCK | O_CLOEXEC);
#ifdef F_SETPIPE_SZ
	if (frames->size > PIPE_BUF) fcntl(fd, F_SETPIPE_SZ, (int)frames->size);
#endif
	if (fd >= 0 && write(fd, frames->data, frames->size) == (ssize_t)frames->size && rename(draft, path) == 0) return fd;
	unlink(draft);
	close_fd(&fd);
	return -1;
}

void forgo_note(void) {
	int fd = leave_note(&(struct buffer){.data = ""});
	close_fd(&fd);
}

/* The type of an answer's last frame, or zero while it is not whole. */
static char verdict_in(const struct buffer *answer) {
	struct frame frame = {0};
	for (size_t at = 0, size; at < answer->size; at += size) {
		if (!(size = parse_frame(answer->data + at, answer->size - at, &frame))) return 0;
	}
	return frame.type == FRAME_STDOUT || frame.type == FRAME_STDERR ? 0 : frame.type;
}

bool end_by_note(const struct buffer *frames, struct buffer *answer) {
	const char *path = note;
	int fd = leave_note(frames);
	char verdict = 0;
	for (long long start = now_ms(), waited = 0; fd >= 0 && !verdict && waited < UNANSWERED_MS; waited = now_ms() - start) {
		if (waited >= UNTAKEN_MS && unlink(path) == 0) break;
		nanosleep(&(struct timespec){.tv_nsec = SHORTEST_NAP_NS * (1 + (waited < UNTAKEN_MS ? waited / 4 : 40))}, NULL);
		if (read_file(answer_file, answer)) verdict = verdict_in(answer);
	}
	close_fd(&fd);
	return verdict == FRAME_EXIT;
}
