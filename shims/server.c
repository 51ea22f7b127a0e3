#include "server.h"

#include "gate.h"
#include "hello.h"
#include "prepared.h"
#include "self.h"
#include "system.h"
#include "zones.h"

#define MOST_LOSSES 3

/* How long a server is kept after the latest question of a background job. */
#define LINGERING_IDLE_MS 3000

bool is_alone(const struct run *run) {
	return run->losses >= MOST_LOSSES;
}

void send_status(struct run *run) {
	struct buffer field = {0};
	add_number(&field, WIFSIGNALED(run->status) ? 128 + WTERMSIG(run->status) : WEXITSTATUS(run->status));
	send_frame(&run->link, FRAME_EXIT, field.data, field.size);
	release(&field);
}

/* Nothing has run yet, so if the server is lost now, another takes the call from its start. */
struct frame plan_without_seccomp(struct run *run) {
	if (!run->is_unserved) send_frame(&run->link, FRAME_NO_SECCOMP, NULL, 0);
	for (struct frame frame;; run->is_unserved = false) {
		if (!run->is_unserved && await_frame(&run->link, &frame)) {
			if (frame.type != FRAME_HEARTBEAT && frame.type != FRAME_STDERR) return frame;
			continue;
		}
		disconnect(&run->link);
		if (run->is_unserved) forgo_note();
		else run->losses++;
		errno = ECONNRESET;
		if (is_alone(run)) die("get a plan for this command");
		start_private_server(&run->link);
		send_hello(&run->link, NEW_CALL);
	}
}

/* Tells a new server about the call, and gives it all that the last one may not have dealt with. */
static void send_call(struct run *run) {
	bool is_over = run->phase == LINGERING;
	struct standing standing = {run->plan.context, is_over ? -1 : run->output.forgotten, run->output.passed, -1};
	if (run->is_unserved) standing.running_ms = now_ms() - prepared.started_at;
	send_hello(&run->link, standing);
	for (size_t age = 0; age < COUNT(run->output.kept); age++) {
		append(&run->link.outgoing, run->output.kept[age].data, run->output.kept[age].size);
	}
	append(&run->link.outgoing, run->questions.data, run->questions.size);
	if (run->phase == REPORTING) send_status(run);
}

void reconnect(struct run *run, bool may_use_daemon) {
	release(&run->link.outgoing);
	if (!may_use_daemon || run->is_unserved || !connect_to_daemon(&run->link)) start_private_server(&run->link);
	send_call(run);
	forgo_note();
	run->is_unserved = false;
}

/* Returns false if the daemon will not vouch for the output, which a server must then show. */
bool end_unserved(struct run *run) {
	struct buffer answer = {0};
	release(&run->link.outgoing);
	send_call(run);
	bool is_over = end_by_note(&run->link.outgoing, &answer);
	struct frame notice;
	if (is_over) {
		run->is_unserved = false;
		print_kept_output(&run->output);
		if (parse_frame(answer.data, answer.size, &notice)) print_frame(&notice);
	}
	release(&run->link.outgoing);
	release(&answer);
	return is_over;
}

static void refuse_questions(struct run *run) {
	struct frame question;
	for (size_t size; (size = parse_frame(run->questions.data, run->questions.size, &question));) {
		fputs("lictor: a step of this command was stopped because Node, which judges it, cannot be started\n", stderr);
		answer_call(run->listener, strtoull(question.data, NULL, 10), EPERM);
		drop_front(&run->questions, size);
	}
}

static void lose_server(struct run *run) {
	disconnect(&run->link);
	run->losses++;
	if (!is_alone(run)) {
		reconnect(run, false);
		return;
	}
	print_kept_output(&run->output);
	refuse_questions(run);
	if (run->phase == REPORTING) run->phase = REPORTED;
}

void abandon_silent_daemon(struct run *run) {
	/* Were it to wake, it would write over what its successor stores. */
	if (*run->plan.output != 'i' && run->link.server > 0) kill(run->link.server, SIGKILL);
	lose_server(run);
}

void hear_call(struct run *run) {
	struct buffer question = {0};
	char type = examine_call(run->listener, &question);
	if (type) {
		add_frame(&run->questions, type, question.data, question.size);
		if (is_alone(run)) refuse_questions(run);
		else if (run->link.in < 0) reconnect(run, true);
		else send_frame(&run->link, type, question.data, question.size);
	}
	release(&question);
}

/* An answer is: the question's id, whether to go on, a message, and the processes that led there, outermost first. */
static void hear_answer(struct run *run, struct frame answer) {
	const char *id = take_field(&answer), *starts = take_field(&answer), *message = take_field(&answer);
	if (!message) return;
	write_all(STDERR_FILENO, message, strlen(message));
	for (char *pid; (pid = take_field(&answer)) && !tell_process(atoi(pid), &run->shell_stderr, message);) continue;
	answer_call(run->listener, strtoull(id, NULL, 10), *starts == '1' ? 0 : EPERM);

	struct frame question;
	for (size_t at = 0, size; at < run->questions.size; at += size) {
		char *found = run->questions.data + at;
		size = parse_frame(found, run->questions.size - at, &question);
		if (strcmp(question.data, id) != 0) continue;
		run->questions.size -= size;
		memmove(found, found + size, run->questions.size - at);
		break;
	}
	if (run->phase == LINGERING) run->deadline = now_ms() + LINGERING_IDLE_MS;
}

void hear_server(struct run *run) {
	if (!fill_link(&run->link)) {
		/* A server that leaves between the questions of a background job is no loss. */
		if (run->phase == LINGERING && run->questions.size == 0) disconnect(&run->link);
		else lose_server(run);
		return;
	}
	for (struct frame frame; next_frame(&run->link, &frame);) {
		if (frame.type == FRAME_ZONES) add_zones(frame);
		if (frame.type == FRAME_ANSWER) hear_answer(run, frame);
		const char *passed = frame.type == FRAME_PASSED ? take_field(&frame) : NULL;
		if (passed) run->output.passed = strtoll(passed, NULL, 10);
		if (frame.type == FRAME_EXIT && run->phase == REPORTING) run->phase = REPORTED;
		/* With its reader gone, the command meets a broken pipe, as it would without lictor. */
		if ((frame.type == FRAME_STDOUT || frame.type == FRAME_STDERR) && !print_frame(&frame)) {
			close_fd(&run->output.sources[frame.type == FRAME_STDERR]);
		}
	}
}
