import type { Env } from '../../base/paths.ts';
import { isRecord } from '../../base/values.ts';
import type { Decision } from '../../decision/decision.ts';
import type { Verdict } from '../../policy/verdict.ts';
import type { HostShell } from '../../runtime/entry.ts';
import {
  type Adapter,
  type Answer,
  type CallEvent,
  commandLine,
  type HookEvent,
  type HookOptions,
  type Wrapping,
} from '../common/adapter.ts';
import {
  eventOf,
  permissionRequestReply,
  preToolUseReply,
  type ToolUse,
  toolUseOf,
  transcriptOf,
} from '../common/claude-format.ts';
import type { Fields } from '../common/fields.ts';
import * as tools from '../common/tools.ts';
import { senderOf } from './guests.ts';
import { mayBeExcluded } from './sandbox.ts';
import { transcriptFormat } from './transcript.ts';

const OUTPUT_LIMITS = {
  successBytes: 30_000,
  failureBytes: 10_000,
  previewBytes: 2048,
  answering: ['grep', 'rg', 'diff', 'find', 'git diff', 'git grep'],
};
const TRANSCRIPT = {
  forgets: ['"subtype":"compact_boundary"', '"subtype":"microcompact_boundary"'],
  thread: ['uuid', 'parentUuid'],
};
const SHELL: HostShell = {
  settings: { GIT_EDITOR: 'true' },
  functions: {
    names: ['grep', 'find', 'rg'],
    mark: 'ARGV0=',
    builtins: ['builtin', 'command', 'exec', 'local', 'printf', 'return', 'break', 'set', 'true'],
  },
};
const DEFAULT_TIMEOUT_MS = 120_000;

/** The modes in which a dialog shows for what no rule settles. */
const PROMPTING_MODES = new Set(['default', 'manual', 'acceptEdits']);

/** In any other mode Claude Code has a check of its own, which an approval would skip. */
const UNCHECKED_MODES = new Set([...PROMPTING_MODES, 'dontAsk', 'bypassPermissions']);

/** Their dialogs are questions for the user, not permission prompts. */
const DIALOG_TOOLS = new Set(['AskUserQuestion', 'ExitPlanMode']);

const edit = tools.edits({ path: ['file_path'], removed: ['old_string'], added: ['new_string'], list: 'edits' });

export const TOOLS: tools.ToolTable = {
  Bash: tools.runs('command'),
  Monitor: (input, tool) =>
    input.value('ws') ? tools.fetches('url')(input.object('ws'), tool) : tools.runs('command')(input, tool),
  Read: tools.reads('file_path'),
  Grep: tools.searches(['path'], ['glob']),
  PowerShell: tools.actsAs((input) => ['pwsh', '-Command', input.text('command')]),
  ExitWorktree: tools.actsAs((input) =>
    input.value('discard_changes') ? ['git', 'worktree', 'remove', '--force', '.'] : undefined,
  ),
  Write: tools.writes(['file_path'], ['content']),
  Edit: edit,
  MultiEdit: edit,
  NotebookEdit: tools.edits({ path: ['notebook_path'], removed: [], added: ['new_source'] }),
  WebFetch: tools.fetches('url'),
};

export const adapter: Adapter = { senderOf, decode, encode };

function decode(payload: Fields, env: Env, options: HookOptions): HookEvent | undefined {
  if (eventOf(payload) === 'SessionStart') {
    return { stage: 'session', start: async (caller) => (await import('./session.ts')).startSession(caller, options) };
  }
  const use = toolUseOf(payload, TOOLS, transcriptFormat);
  if (!use || DIALOG_TOOLS.has(use.tool)) return undefined;
  const { input, request, origin, callId } = use;
  const mode = origin.permissionMode ?? 'default';
  const approves = approvalsFor(input, mode);
  if (use.isPrompt) {
    const mayApprove = ({ by, verdict }: Decision): boolean =>
      by === 'judge' && approves === 'any' && lacksOnlyARule(payload, verdict);
    return { stage: 'prompt', request, origin, mayApprove };
  }
  return {
    stage: 'call',
    request,
    origin,
    callId,
    canAsk: true,
    attended: isAttended(env),
    approves,
    rewritesOn: ['allow', 'ask', 'defer'],
    promptMayFollow: PROMPTING_MODES.has(mode) && isAttended(env),
    wrapping: wrappingOf(use, payload, env),
  };
}

function approvalsFor(input: Fields, mode: string): CallEvent['approves'] {
  if (input.value('dangerouslyDisableSandbox')) return undefined;
  return UNCHECKED_MODES.has(mode) ? 'any' : 'vouched';
}

/**
 * Whether the dialog is up only because no rule allows the call. Claude Code suggests no rule when one of the user's
 * ask rules raised it, but does suggest rules for the other commands of a chain.
 */
function lacksOnlyARule(payload: Fields, { steps }: Verdict): boolean {
  return (
    payload.value('permission_suggestions') !== undefined &&
    payload
      .list('permission_suggestions')
      .every((suggestion) => isRecord(suggestion) && suggestion.type === 'addRules') &&
    steps.filter(({ via }) => via.length === 0).length <= 1
  );
}

function isAttended({ CLAUDE_CODE_ENTRYPOINT: entrypoint }: Env): boolean {
  return entrypoint !== undefined && !entrypoint.startsWith('sdk');
}

function wrappingOf({ request, tool, input, origin }: ToolUse, payload: Fields, env: Env): Wrapping | undefined {
  if (request.kind !== 'shell') return undefined;
  return {
    entry: 'function',
    shell: SHELL,
    suits: (verdict) => !mayBeExcluded(verdict, env),
    live: tool === 'Monitor' || input.value('run_in_background') === true,
    host: {
      ...OUTPUT_LIMITS,
      timeoutMs: input.number('timeout') ?? DEFAULT_TIMEOUT_MS,
      transcript: transcriptOf(origin, payload, TRANSCRIPT),
    },
  };
}

function encode(answer: Answer, payload: Fields): object | undefined {
  const event = payload.value('hook_event_name');
  if (event === 'SessionStart') return answer.message ? { systemMessage: answer.message } : undefined;
  if (event === 'PermissionRequest') return permissionRequestReply(answer);
  const command = commandLine(answer);
  // Claude Code's own `defer` ends a headless run.
  const decided = answer.action !== 'defer';
  return preToolUseReply({
    permissionDecision: decided ? answer.action : undefined,
    permissionDecisionReason: decided ? answer.message : undefined,
    // The new input replaces the old, so it must repeat every field.
    updatedInput: command === undefined ? undefined : { ...payload.object('tool_input').all, command },
    additionalContext: answer.context,
  });
}
