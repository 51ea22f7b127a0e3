import type { Services } from '../base/services.ts';
import { maskSecrets } from './commands.ts';
import { foundInFixtures } from './fixtures.ts';
import { openKnownSecrets, type SecretScope } from './known.ts';
import { findLabelled, mayEndInSecret } from './labels.ts';
import { asCharacters, merged, type SecretSpan, withMarkers } from './marker.ts';
import { findPrivateKeys, findTokens, mayStartToken } from './tokens.ts';
import { type Secret, SHORTEST_SECRET, type ValueFinder } from './values.ts';

/** A command may write a secret file and then print it, so the files are looked at again for each showing but a flood's. */
const FRESH_MS = 20;
/** A log full of tokens must not cost a search of the project for each. What is past these limits stays masked. */
const MOST_FIXTURE_SEARCHES = 4;
const MOST_FIXTURES_SOUGHT = 500;
const LONGEST_LABEL = 200;
const SAMPLE = 'a_word_as_long_as_a_token: 1\n';

/** Finds one call's secrets in text: by the values of its variables and files, and by their form. */
export class Masker {
  /** By value. A command may print a secret and then remove its file, so none is forgotten. */
  readonly #secrets = new Map<string, Secret>();
  #finder?: ValueFinder;
  #foundAt = -Infinity;
  readonly #isFixture = new Map<string, boolean>();
  #searches = 0;

  constructor(
    private readonly services: Services,
    private readonly scope: SecretScope,
  ) {}

  /** Takes in the secrets that there are now, or those that were found before the command began. */
  learn(secrets: readonly Secret[] = this.services.use(openKnownSecrets).secretsOf(this.scope)): void {
    for (const secret of secrets) if (!this.#secrets.has(secret.value)) this.#secrets.set(secret.value, secret);
  }

  /** The text with a marker for each secret. */
  text(text: string): string {
    return replaced(text, (characters) => [...this.#byValue(characters), ...byForm(characters)]);
  }

  /** The same for a command, or for words about one. Anything that it labels as a secret is taken for one. */
  command(text: string): string {
    return maskSecrets(this.values(text));
  }

  /** The same for known values alone. */
  values(text: string): string {
    // A process that serves one call would spend milliseconds on the search's set-up, nearly always for nothing.
    const isWorthAGlance = !this.services.resident && !this.#finder;
    if (isWorthAGlance && !this.services.use(openKnownSecrets).mayBeIn(text, this.scope)) return text;
    return replaced(text, (characters) => this.#byValue(characters));
  }

  /** A copy of plain data, with known values masked in each of its texts. */
  valuesIn<Data>(data: Data): Data {
    return JSON.parse(JSON.stringify(data, (_, value) => (typeof value === 'string' ? this.values(value) : value)));
  }

  /** The secrets in a command's output, which has one character a byte. A test's made-up token is none. */
  async spans(output: string): Promise<SecretSpan[]> {
    if (output.length < SHORTEST_SECRET) return [];
    const known = merged(this.#byValue(output));
    const formed = byForm(output);
    if (formed.length === 0) return known;
    const textOf = ({ start, end }: SecretSpan): string => output.slice(start, end);
    const knownTexts = new Set(known.map(textOf));
    await this.#lookInFixtures(formed.map(textOf).filter((text) => !knownTexts.has(text)));
    return merged([...known, ...formed.filter((span) => !this.#isFixture.get(textOf(span)))]);
  }

  /** Whether output holds anything that `spans` might find. This starts no program. */
  findsIn(output: Uint8Array): boolean {
    const text = asCharacters(output);
    return text.length >= SHORTEST_SECRET && (this.#byValue(text).length > 0 || byForm(text).length > 0);
  }

  /** Does the set-up ahead of time, while a command runs and this process has nothing else to do. */
  prepare(): void {
    byForm(SAMPLE);
    this.#byValue(SAMPLE);
    this.#foundAt = -Infinity;
  }

  /** Whether the last word of an unfinished line may be the start of a secret. */
  mayEndInSecret(line: string): boolean {
    const end = line.slice(-LONGEST_LABEL);
    return this.#finder?.mayEndIn(line) || mayStartToken(end.slice(end.search(/\S*$/))) || mayEndInSecret(end);
  }

  #byValue(text: string): SecretSpan[] {
    if (performance.now() - this.#foundAt > FRESH_MS) {
      this.learn();
      this.#finder = this.services.use(openKnownSecrets).finderOf([...this.#secrets.values()]);
      this.#foundAt = performance.now();
    }
    return this.#finder?.find(text) ?? [];
  }

  async #lookInFixtures(texts: readonly string[]): Promise<void> {
    const sought = [...new Set(texts)].filter((text) => !this.#isFixture.has(text)).slice(0, MOST_FIXTURES_SOUGHT);
    if (sought.length === 0 || this.#searches++ >= MOST_FIXTURE_SEARCHES) return;
    const found = await foundInFixtures(sought, this.scope.cwd, this.scope.env).catch(() => new Set());
    for (const text of sought) this.#isFixture.set(text, found.has(text));
  }
}

function byForm(text: string): SecretSpan[] {
  return [...findPrivateKeys(text), ...findTokens(text), ...findLabelled(text)];
}

function replaced(text: string, find: (characters: string) => SecretSpan[]): string {
  if (text.length < SHORTEST_SECRET) return text;
  const characters = asCharacters(text);
  const spans = find(characters);
  return spans.length === 0 ? text : withMarkers(characters, merged(spans)).toString();
}
