import type { Finding } from '../analysis/finding.ts';
import type { Loss } from '../analysis/loss.ts';
import type { Step } from '../analysis/step.ts';
import type { Starter } from '../analysis/trace/starter.ts';
import type { Action } from '../base/action.ts';
import type { Config } from '../config/config.ts';
import type { Decider } from '../store/records.ts';

/** What all the findings about a call come to. Its rule and reason are those of the one that settled it. */
export interface Verdict extends Pick<Finding, 'rule' | 'reason' | 'instead'> {
  readonly action: Action;
  readonly by: Decider;
  /** What it was reached under. Of a broken config, the sound files. Absent where the call is to run with no further gate. */
  readonly config?: Config;
  readonly findings: readonly Finding[];
  readonly steps: readonly Step[];
  /** All that its findings say would be gone for good. Absent where none does. */
  readonly loss?: Loss;
  /** Whether a checkpoint holds all that is at stake, so that `lictor undo` could bring it back. */
  readonly isUndoable?: boolean;
  /** Whether the call provably changes nothing, or a rule of the user's own allows all of it. */
  readonly vouched: boolean;
  /** Whether only a lack of knowledge stands in the way, so that the judge may settle it. */
  readonly undecided: boolean;
  /** The variables that it rests on. Absent where any might count. */
  readonly variables?: ReadonlySet<string>;
  /** For a program that was stopped as it started, whose step it is. */
  readonly starter?: Starter;
  /** The command to run instead, where a rule rewrote it. The verdict is about this text. */
  readonly rewritten?: string;
}
