#include "hello.h"

#include "gate.h"
#include "self.h"
#include "system.h"

static void add_link_target(struct buffer *fields, const char *path) {
	char target[PATH_MAX] = "";
	add_field(fields, readlink(path, target, sizeof target - 1) > 0 ? target : "");
}

static void add_streams(struct buffer *fields) {
	struct stat streams[3] = {0};
	bool terminals[3];
	for (int fd = 0; fd < 3; fd++)
		terminals[fd] = fstat(fd, &streams[fd]) == 0 && S_ISCHR(streams[fd].st_mode) && isatty(fd);
	const char *terminal = terminals[0] ? ttyname(0) : terminals[2] ? ttyname(2) : NULL;
	add_field(fields, terminal ? terminal : "");
	add_number(fields, terminals[0]);
	add_number(fields, terminals[1]);
	add_number(fields, S_ISREG(streams[0].st_mode) ? streams[0].st_size : -1);
	add_number(fields, is_same_file(&streams[1], &streams[2]));
}

void send_hello(struct link *link, struct standing standing) {
	struct buffer fields = {0};
	char cwd[PATH_MAX];
	add_field(&fields, PROTOCOL);
	add_field(&fields, self.is_shell ? "lictor-sh" : "lictor");
	add_field(&fields, self.path);
	add_number(&fields, getpid());
	add_field(&fields, getcwd(cwd, sizeof cwd) ? cwd : "");
	add_link_target(&fields, "/proc/self/ns/mnt");
	add_streams(&fields);
	add_field(&fields, self.is_shell && !*standing.context ? gate_on_offer() : "none");
	add_field(&fields, standing.context);
	add_number(&fields, standing.output_offset);
	add_number(&fields, standing.passed);
	add_number(&fields, standing.running_ms);
	int count = 0;
	while (self.args[count]) count++;
	add_number(&fields, count);
	for (char **arg = self.args; *arg; arg++) add_field(&fields, *arg);
	for (char **setting = environ; *setting; setting++) add_field(&fields, *setting);
	send_frame(link, FRAME_HELLO, fields.data, fields.size);
	release(&fields);
}
