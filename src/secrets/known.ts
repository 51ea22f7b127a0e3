import { readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, relative } from 'node:path';
import type { Env } from '../base/paths.ts';
import { projectOf } from '../base/project.ts';
import { isWithin } from '../base/real-path.ts';
import type { Services } from '../base/services.ts';
import * as places from './places.ts';
import { mayBeSecret, type NamedValue, secretsAmong, secretsInFile, settingsIn } from './settings.ts';
import { type Secret, SHORTEST_SECRET, ValueFinder } from './values.ts';

/** Whose secrets to know. */
export interface SecretScope {
  readonly cwd: string;
  readonly env: Env;
  /** Further files and folders that the call names. */
  readonly paths?: readonly string[];
}

export interface SecretFile {
  readonly path: string;
  readonly secrets: readonly Secret[];
}

const LARGEST_FILE = 256 * 1024;
const MOST_FOLDERS = 64;
const MOST_FILES_A_FOLDER = 32;
const MOST_REMEMBERED = 2000;
const MOST_FINDERS = 8;
const CLOCK_TICK_MS = 20;
const LONGEST_GLANCE = 2000;
/** What may be a secret in another spelling: base64, hex, or an address's escapes. */
const ENCODED = /[a-z][A-Z\d][A-Za-z\d]{6}|\d{12}|%[\dA-F]{2}/;
const FIXTURE_FOLDER = /\/(?:tests?|__tests__|spec|testdata|(?:__)?fixtures(?:__)?|node_modules)\//;

export function openKnownSecrets({ paths }: Services): KnownSecrets {
  return new KnownSecrets(paths.home);
}

/** The values of secret variables and files. A file is read again only when it has changed, and nothing is written. */
class KnownSecrets {
  readonly #remembered = new Map<string, { readonly stamp: string; readonly value: unknown }>();
  readonly #finders = new Map<string, ValueFinder>();

  constructor(private readonly home: string) {}

  secretsOf(scope: SecretScope): Secret[] {
    const files = this.#filesOf(scope);
    const all = [...secretsOfEnvironment(scope.env), ...this.#holding(files, scope).flatMap(({ secrets }) => secrets)];
    if (all.length === 0) return all;
    const examples = new Set(files.filter(isExample).flatMap((path) => this.#read('example', path, valuesOf) ?? []));
    return all.filter(({ value }) => !examples.has(value));
  }

  /** Undefined where there is no secret to find. */
  finderOf(secrets: readonly Secret[]): ValueFinder | undefined {
    if (secrets.length === 0) return undefined;
    const key = secrets.map(({ source, value }) => `${source}\0${value}`).join('\0');
    if (!this.#finders.has(key) && this.#finders.size >= MOST_FINDERS) this.#finders.clear();
    const finder = this.#finders.get(key) ?? new ValueFinder(secrets);
    this.#finders.set(key, finder);
    return finder;
  }

  /** False where a short text plainly has no secret: it shares no run of characters with what could hold one. */
  mayBeIn(text: string, scope: SecretScope): boolean {
    if (text.length > LONGEST_GLANCE || ENCODED.test(text)) return true;
    const variables = Object.entries(scope.env).filter(([name, value = '']) => mayBeSecret(name, value));
    const files = this.#filesOf(scope).map((path) => this.#read('text', path, (content) => content));
    const all = [...variables.map(([, value]) => value), ...files].join('\n');
    for (let at = 0; at + SHORTEST_SECRET <= text.length; at++) {
      if (all.includes(text.slice(at, at + SHORTEST_SECRET))) return true;
    }
    return false;
  }

  /** The files that hold secrets. */
  files(scope: SecretScope): SecretFile[] {
    return this.#holding(this.#filesOf(scope), scope);
  }

  #holding(files: readonly string[], { cwd }: SecretScope): SecretFile[] {
    return files.flatMap((path) => {
      const isNear = isWithin(path, cwd) && cwd !== this.home;
      const name = isNear || !isWithin(path, this.home) ? relative(cwd, path) : `~${path.slice(this.home.length)}`;
      const source = name.replace(/[^\w ./~@+-]/g, '?');
      const secrets = isExample(path) ? [] : this.#read(source, path, (text) => secretsInFile(text, source));
      return secrets?.length ? { path, secrets } : [];
    });
  }

  #filesOf(scope: SecretScope): string[] {
    const { home } = this;
    const inHome = this.#list(home).all;
    const ofHome = places.HOME_FILES.filter((file) => inHome.has(file.split('/', 1)[0] ?? ''));
    const keys = inHome.has('.ssh') ? [...this.#list(`${home}/.ssh`).all].filter(isKeyFile) : [];
    return [
      ...this.#foldersOf(scope).flatMap((folder) => this.#list(folder).files),
      ...[...ofHome, ...keys.slice(0, MOST_FILES_A_FOLDER).map((name) => `.ssh/${name}`)].map(
        (file) => `${home}/${file}`,
      ),
    ];
  }

  #foldersOf({ cwd, paths = [] }: SecretScope): string[] {
    const project = projectOf(cwd);
    const named = paths.slice(0, MOST_FOLDERS).flatMap((path) => [dirname(path), path]);
    const { folders, workspaces } = this.#list(project);
    const members = workspaces.flatMap((folder) => [...this.#list(folder).all].map((name) => `${folder}/${name}`));
    const below = [...named.filter((path) => isWithin(path, project)), ...folders, ...members];
    const own = below.filter((folder) => !FIXTURE_FOLDER.test(`${folder.slice(project.length)}/`));
    return [...new Set([cwd, project, ...own])].slice(0, MOST_FOLDERS);
  }

  #list(folder: string): Listing {
    const read = (stats: Stats): Listing | undefined => (stats.isDirectory() ? listingOf(folder) : undefined);
    return this.#unlessChanged('folder', folder, read) ?? EMPTY;
  }

  /** A `.env` can be a named pipe, which a read would wait on. */
  #read<Value>(as: string, path: string, parse: (text: string) => Value): Value | undefined {
    return this.#unlessChanged(as, path, (stats) =>
      stats.isFile() && stats.size <= LARGEST_FILE ? parse(new TextDecoder().decode(readFileSync(path))) : undefined,
    );
  }

  #unlessChanged<Value>(as: string, path: string, read: (stats: Stats) => Value): Value | undefined {
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats) return undefined;
      const [key, stamp] = [`${as}\0${path}`, `${stats.ino}:${stats.size}:${stats.ctimeMs}`];
      const known = this.#remembered.get(key);
      if (known?.stamp === stamp) return known.value as Value;
      const value = read(stats);
      if (this.#remembered.size >= MOST_REMEMBERED) this.#remembered.clear();
      // A second change within the clock's tick would leave the stamp as it is.
      if (Date.now() - stats.ctimeMs > CLOCK_TICK_MS) this.#remembered.set(key, { stamp, value });
      return value;
    } catch {
      // What this user may not read, their commands cannot print.
      return undefined;
    }
  }
}

interface Listing {
  readonly all: ReadonlySet<string>;
  /** The paths of those that `places` names. */
  readonly files: readonly string[];
  readonly folders: readonly string[];
  readonly workspaces: readonly string[];
}

const EMPTY: Listing = { all: new Set(), files: [], folders: [], workspaces: [] };

function listingOf(folder: string): Listing {
  const names = readdirSync(folder);
  const named = (pattern: RegExp): string[] =>
    names.filter((name) => pattern.test(name)).map((name) => `${folder}/${name}`);
  const files = named(
    places.SECRETS_FOLDER.test(folder) ? /^[^.]+(?:\.(?:txt|json|env|key|pem))?$/ : places.PROJECT_FILE,
  );
  return {
    all: new Set(names),
    files: files.filter((path) => !places.NOT_SETTINGS.test(path)).slice(0, MOST_FILES_A_FOLDER),
    folders: named(places.PROJECT_FOLDER),
    workspaces: named(places.WORKSPACE_FOLDER),
  };
}

export function secretsOfEnvironment(env: Env): Secret[] {
  return secretsAmong(Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined));
}

/** Whether the file's name is that of one which is read for secrets. */
export function mayHoldSecrets(path: string): boolean {
  return (
    places.PROJECT_FILE.test(basename(path)) ||
    places.SECRETS_FOLDER.test(dirname(path)) ||
    places.HOME_FILES.some((file) => path.endsWith(`/${file}`))
  );
}

function isExample(path: string): boolean {
  return places.EXAMPLE_FILE.test(basename(path));
}

function isKeyFile(name: string): boolean {
  return places.SSH_FILE.test(name) && !places.NOT_SETTINGS.test(name);
}

function valuesOf(text: string): string[] {
  return [
    ...settingsIn(text).map(([, value]: NamedValue) => value),
    ...secretsInFile(text, '').map(({ value }) => value),
  ];
}
