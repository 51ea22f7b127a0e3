import type { CatalogEntry, CatalogRule, Program, Role } from './format.ts';

/** The programs that the run-time gate must look at: those that can destroy, and those that touch any file or URL. */
export interface WatchLists {
  readonly destroying: readonly string[];
  readonly touching: readonly string[];
}

/** The key under which the shipped lists are filed. They are worked out at build time, as that reads every program. */
export const WATCH_LISTS = '@watched';

const DESTROYING_ROLES: readonly Role[] = ['delete', 'move', 'into', 'write'];
const TOUCHING_ROLES: readonly Role[] = ['list', 'read', 'upload', 'edit', 'download', 'url', ...DESTROYING_ROLES];
/** Shells start programs, which come to the gate themselves. The others cannot delete, or cannot be read. */
const UNWATCHED_LANGUAGES: readonly string[] = ['shell', 'sed', 'awk', 'other', 'none'];

/** An alias of a program that is not among these is watched, since what it stands for may be. */
export function watchListsOf(programs: ReadonlyMap<string, Program>): WatchLists {
  const listFor = (roles: readonly Role[]): string[] => {
    const isWatched = (name: string, aliasing: boolean): boolean => {
      const program = programs.get(name);
      if (!program || canHarm(program, roles)) return true;
      return aliasing && program.entries.some(({ traits: { as } }) => as?.[0] && isWatched(as[0], false));
    };
    return [...programs.keys()].filter((name) => !/^[@*]/.test(name) && isWatched(name, true));
  };
  return { destroying: listFor(DESTROYING_ROLES), touching: listFor(TOUCHING_ROLES) };
}

function canHarm({ entries, rules }: Program, roles: readonly Role[]): boolean {
  return rules.some(canStopStart) || entries.some((entry) => hasRole(entry, roles));
}

/** A program that starts comes to the gate with no shell text and no pipeline around it. */
export function canStopStart({ runtime, source, pipedInto, takesOutputOf }: CatalogRule): boolean {
  return Boolean(runtime) && !source && !pipedInto && !takesOutputOf;
}

/** Compilers name their output in an option. They start by the thousand, and only remake what they made. */
function hasRole({ traits, options = {} }: CatalogEntry, roles: readonly Role[]): boolean {
  if (traits.elsewhere || traits.privileged || traits.shared) return true;
  if (!UNWATCHED_LANGUAGES.includes(traits.language ?? 'none')) return true;
  const named = Object.values(options).filter((role) => roles === TOUCHING_ROLES || role !== 'write');
  return [...(traits.args ?? []), ...named].some((role) => roles.includes(role));
}
