import type { Env } from '../../base/paths.ts';
import { textOf } from '../../shell/words.ts';
import { openAudit } from '../../store/audit/log.ts';
import type { ShellCaller } from '../caller.ts';
import { readHandover } from '../handover.ts';
import type { GateContext } from '../plan.ts';
import { isDisarmed } from '../privileges.ts';
import { folderOf, isAnotherUsers, lineOf, type Process } from '../processes.ts';
import type { GateAnswer, GateQuestion } from '../protocol.ts';
import { DOES_NOT_START, gateExec, STARTS } from './exec-gate.ts';

const UNREADABLE =
  'lictor stopped a program that it could not identify: it and the process that starts it have closed their memory to others.\n' +
  'Run that program directly, or ask the user to run this command.\n';

const OUT_OF_SIGHT =
  'lictor: part of this command runs as another user, whose programs the run-time gate cannot see here.\n';

const DISARMED =
  'lictor: this program cannot gain privileges behind the run-time gate. Name it in the command itself, as in `sudo -v; ./script`, and lictor will use a gate that lets it.\n';

const SHARED =
  "lictor: a server that starts here stays behind the run-time gate, and so do the user's own windows in it. Name the program in the command itself, and lictor will start it outside.\n";

export interface ExecAnswer extends GateAnswer {
  /** The paths that the user has just agreed to delete. The file watch does not ask about them again. */
  readonly approved?: readonly string[];
}

/** Answers the shim's questions during one call. */
export class SeccompGate {
  /** The latest refusal. A search of PATH meets the same program again under another folder's name. */
  #refused?: string;
  #hasSaidOutOfSight = false;

  constructor(
    private readonly context: GateContext,
    private readonly caller: ShellCaller,
  ) {}

  async answer({ pid, supervisor, hasStarted, exec }: GateQuestion): Promise<ExecAnswer> {
    const whole = lineOf(pid, supervisor);
    const line = hasStarted ? whole.slice(0, -1) : whole;
    const chain = whole.map((process) => process.pid);
    const cwd = folderOf(pid);
    if (!exec || cwd === undefined) return whole.length > 0 ? this.#answerUnreadable(pid, chain) : DOES_NOT_START;

    const attempt = JSON.stringify([pid, exec.path, exec.argv]);
    if (attempt === this.#refused) return DOES_NOT_START;
    const context = this.#nestedContext(line, exec.env) ?? this.context;
    const answer = await gateExec({ ...exec, pid, cwd, line: () => line }, context, this.caller);
    if (!answer.starts) this.#refused = attempt;
    if (!answer.starts) return answer;
    const { steps } = answer.decision.verdict;
    if (steps.some(({ shared }) => shared)) return { starts: true, message: SHARED, chain };
    if (isDisarmed(steps, exec.path)) return { starts: true, message: DISARMED, chain };
    const wasAsked = answer.decision.by === 'person' || answer.decision.action === 'ask';
    const deletes = wasAsked ? steps.flatMap(({ effects }) => effects).filter(({ kind }) => kind === 'delete') : [];
    return { ...answer, approved: deletes.flatMap(({ target }) => textOf(target) ?? []) };
  }

  /** An agent inside the gate has a wrapper of its own, whose ticket says what the user approved at its prompt. */
  #nestedContext(line: readonly Process[], env: Env): GateContext | undefined {
    const wrapper = line.findLast((process) => process.name === 'lictor-sh' && process.argv[1] === '--handover');
    const script = wrapper?.argv.at(-1);
    if (!wrapper || !script) return undefined;
    const { ticket } = readHandover(script, env, this.caller.services.paths);
    if (!ticket) return undefined;
    const { agent, conversation, permissionMode, decision, consent, issuedAt } = ticket;
    return {
      ...{ agent, conversation, permissionMode, decision, consent, script },
      startedIn: folderOf(wrapper.pid) ?? this.context.startedIn,
      startedAt: issuedAt,
      label: ticket.command,
    };
  }

  /** In a container, root may not look into another user's processes. To refuse those would break every `su`. */
  #answerUnreadable(pid: number, chain: readonly number[]): GateAnswer {
    const starts = isAnotherUsers(pid);
    if (starts && this.#hasSaidOutOfSight) return STARTS;
    this.#hasSaidOutOfSight ||= starts;
    const message = starts ? OUT_OF_SIGHT : UNREADABLE;
    this.caller.services.use(openAudit).record({ type: 'failure', part: 'gate', message: message.trim() });
    return { starts, message, chain: starts ? [] : chain };
  }
}
