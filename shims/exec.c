#include "exec.h"

#include "frame.h"
#include "link.h"
#include "memory.h"
#include "names.h"
#include "system.h"

#ifdef HAS_SECCOMP

#include <elf.h>

static struct names watched;
static struct buffer cleared;

/* The processes whose exec went ahead unread. One gets an id when its program is put to the server. */
static struct unread {
	pid_t pid, callable_pid;
	uint64_t id;
} unread[1024];
static size_t unread_count;

void set_watched(const char *names) {
	add_names(&watched, names);
}

void add_cleared(struct frame fields) {
	add_frame(&cleared, fields.type, fields.data, fields.size);
}

/* `start` is a program's file and its arguments, as they stand in a question. */
static bool is_cleared(pid_t pid, const char *start, size_t size) {
	char cwd[PATH_MAX];
	struct frame fields;
	for (size_t at = 0; at < cleared.size;) {
		at += parse_frame(cleared.data + at, cleared.size - at, &fields);
		const char *folder = take_field(&fields);
		if (!folder || fields.size != size || memcmp(fields.data, start, size) != 0) continue;
		if (read_link(pid, "cwd", cwd) && strcmp(cwd, folder) == 0) return true;
	}
	return false;
}

const char *doorbell(void) {
	static char path[PATH_MAX + sizeof "/gate"];
	if (!*path) snprintf(path, sizeof path, "%s/gate", socket_path());
	return path;
}

/* Whether the server must be asked. If so, `file` is the program with its links resolved. */
static bool needs_checking(pid_t pid, int folder, const char *path, char file[PATH_MAX]) {
	char location[LOCATION_SIZE];
	struct stat found;
	bool by_name = has_name(&watched, path);
	locate(pid, folder, path, by_name, location);
	snprintf(file, PATH_MAX, "%s", path);
	/* A search of PATH tries each folder in turn, and the kernel will say that there is nothing there. */
	if (lstat(location, &found) < 0) return by_name && errno != ENOENT && errno != ENOTDIR;
	if (!by_name && !S_ISLNK(found.st_mode) && !(found.st_mode & (S_ISUID | S_ISGID))) return false;

	int fd = open(location, O_PATH | O_CLOEXEC);
	if (fd < 0) return by_name;
	path_of_descriptor(fd, file);
	bool can_start = fstat(fd, &found) == 0 && S_ISREG(found.st_mode) && found.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH);
	close(fd);
	/* The server explains why a program such as sudo gains no privileges behind the gate. */
	return can_start && (by_name || found.st_mode & (S_ISUID | S_ISGID) || has_name(&watched, file));
}

/* A thread that starts a program takes the id of its process. */
static void note_unread(pid_t thread) {
	struct buffer status = {0};
	read_entry(thread, "status", &status);
	append(&status, "", 1);
	const char *line = strstr(status.data, "\nTgid:");
	pid_t pid = line ? atoi(line + strlen("\nTgid:")) : thread;
	release(&status);
	/* A search of PATH makes one attempt after another. */
	const struct unread *last = &unread[(unread_count - 1) % COUNT(unread)];
	if (last->pid != pid || last->id) unread[unread_count++ % COUNT(unread)] = (struct unread){.pid = pid};
}

/* A question goes on with: whether the program has started, its file, and its arguments and environment as lists. */
int examine_exec(struct notice *notice, struct buffer *question) {
	static struct buffer path;
	char file[PATH_MAX];
	struct path_argument argument = notice->call->paths[0];
	const uint64_t *args = notice->args + argument.path;
	path.size = 0;
	if (notice->pid == 0) return EPERM;
	if (copy_text(notice, args[0], &path)) {
		if (strcmp(path.data, doorbell()) == 0) return EALREADY;
		if (!needs_checking(notice->pid, folder_of(notice, argument), path.data, file)) return 0;
		open_question(notice, question);
		add_number(question, false);
		size_t start = question->size;
		add_field(question, file);
		bool has_args = copy_list(notice, args[1], question);
		bool starts = has_args && is_cleared(notice->pid, question->data + start, question->size - start);
		if (has_args && !starts && copy_list(notice, args[2], question)) return 0;
		question->size = 0;
		if (starts) return 0;
	}
	if (errno == EFAULT || errno == E2BIG) return errno;
	note_unread(notice->pid);
	return 0;
}

/* The kernel leaves the path that `execve` was given in the new program's memory. */
static bool copy_called_path(struct notice *notice, struct buffer *path) {
	struct buffer pairs = {0};
	bool is_found = false;
	read_entry(notice->pid, "auxv", &pairs);
	const uint64_t *words = (void *)pairs.data;
	for (size_t i = 0; i + 1 < pairs.size / sizeof *words && !is_found; i += 2)
		is_found = words[i] == AT_EXECFN && copy_text(notice, words[i + 1], path);
	release(&pairs);
	return is_found;
}

static void add_list(struct buffer *question, struct frame texts) {
	long long count = 0;
	struct frame rest = texts;
	while (take_field(&rest)) count++;
	add_number(question, count);
	append(question, texts.data, texts.size - rest.size);
}

/* In front of a script's own arguments, the kernel has put its interpreter and perhaps one option. */
static struct frame from_script(struct frame args, const char *script) {
	struct frame rest = args;
	for (int skipped = 0; skipped < 2 && take_field(&rest) && rest.size > 0; skipped++) {
		if (strncmp(rest.data, script, rest.size) == 0) return rest;
	}
	return args;
}

static void describe_started(struct notice *notice, struct buffer *question) {
	struct buffer path = {0}, args = {0}, settings = {0};
	char file[PATH_MAX], location[LOCATION_SIZE], running[LOCATION_SIZE];
	struct stat called, program;
	locate(notice->pid, AT_FDCWD, "/proc/self/exe", true, running);
	bool has_path = copy_called_path(notice, &path);
	if (has_path) locate(notice->pid, AT_FDCWD, path.data, true, location);
	has_path = has_path && stat(location, &called) == 0;
	if (stat(running, &program) < 0) {
		/* It is closed too, and the question ends early. */
		open_question(notice, question);
	} else if (needs_checking(notice->pid, AT_FDCWD, has_path ? path.data : "/proc/self/exe", file)) {
		read_entry(notice->pid, "cmdline", &args);
		read_entry(notice->pid, "environ", &settings);
		struct frame words = {.data = args.data, .size = args.size};
		open_question(notice, question);
		add_number(question, true);
		add_field(question, file);
		add_list(question, has_path && !is_same_file(&called, &program) ? from_script(words, path.data) : words);
		add_list(question, (struct frame){.data = settings.data, .size = settings.size});
	}
	release(&path);
	release(&args);
	release(&settings);
}

int examine_startup(struct notice *notice, struct buffer *question) {
	for (size_t i = 0; i < unread_count && i < COUNT(unread); i++) {
		if (unread[i].pid != notice->pid || unread[i].id) continue;
		unread[i].id = notice->id;
		unread[i].callable_pid = notice->callable_pid;
		if (question->size == 0) describe_started(notice, question);
	}
	return 0;
}

void end_refused(uint64_t id) {
	for (size_t i = 0; i < unread_count && i < COUNT(unread); i++) {
		if (unread[i].id == id && id != 0) kill(unread[i].callable_pid, SIGKILL);
	}
}

#endif
