import type { Deadline } from '../../base/deadline.ts';
import type { Paths } from '../../base/paths.ts';
import type { Services } from '../../base/services.ts';
import type { Library } from '../../catalog/library.ts';
import type { Config } from '../../config/config.ts';
import type { Call } from '../call.ts';
import { type StageTraits, stageOf } from '../stage.ts';
import { Copies } from './copies.ts';
import { GitFacts } from './git.ts';
import { Places } from './places.ts';
import { NotedVariables } from './variables.ts';

/** All that one decision may consult. What it learns from the disk is kept for that decision alone. */
export interface Facts {
  readonly call: Call;
  /** What has been asked of the call's variables. */
  readonly variables: NotedVariables;
  readonly stage: StageTraits;
  readonly config: Config;
  readonly library: Library;
  readonly paths: Paths;
  readonly services: Services;
  readonly places: Places;
  readonly git: GitFacts;
  readonly copies: Copies;
  readonly deadline: Deadline;
}

export function factsFor(given: Call, config: Config, library: Library, services: Services, deadline: Deadline): Facts {
  const { paths } = services;
  const variables = new NotedVariables(given.env);
  const call = { ...given, env: variables.env };
  // The temp folder of an agent's process is scratch space, also where its sandbox gives commands another.
  const places = new Places(given, paths.home);
  const git = new GitFacts(call.env, services);
  const copies = new Copies(library, places, git, deadline);
  return { call, variables, stage: stageOf(call), config, library, paths, services, places, git, copies, deadline };
}
