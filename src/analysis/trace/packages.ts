import { dirname, join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { isRepository } from '../../base/repository.ts';
import { textOf } from '../../shell/words.ts';
import type { TracedStep } from './model.ts';
import type { Tracer } from './tracer.ts';

/** The keys under which a manifest lists packages: `devDependencies`, `dependency-groups`, `require-dev`. */
const LISTS_PACKAGES = /dependenc|^require(s|-dev)?$/i;
/** The name at the start of a requirement such as `zod>=3`, or of a line such as `gem "rails"`. */
const NAME = /^\s*(?:(?:gem|require)\s+["']?)?(@?\w[\w./-]*)/;

/** Whether one of the project's manifests names a package already, so that to fetch it brings nothing new. */
export function isInManifest(name: string, step: TracedStep, { disk, facts }: Tracer): boolean {
  const { manifests = [] } = step.usage.traits;
  const [start, ...others] = step.folders.map(textOf);
  if (others.length > 0 || step.frame.elsewhere) return false;
  for (let folder = start ?? '/'; facts.places.zoneOf(folder) === 'project'; folder = dirname(folder)) {
    const paths = manifests
      .map((file) => join(folder, file))
      .filter((path) => !disk.made.has(path) && !disk.altered.has(path));
    if (paths.some((path) => packagesIn(path, textOf(disk.read(path)) ?? '').includes(name))) return true;
    if (isRepository(folder)) break;
  }
  return false;
}

function packagesIn(path: string, text: string): string[] {
  try {
    if (path.endsWith('.json')) return namesBelow(JSON.parse(text), false);
    return path.endsWith('.toml') ? namesBelow(parseToml(text), false) : namesBelow(text.split('\n'), true);
  } catch {
    return [];
  }
}

function namesBelow(value: unknown, isList: boolean): string[] {
  if (Array.isArray(value)) return isList ? value.flatMap((item) => NAME.exec(String(item))?.[1] ?? []) : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    // In a list of packages, an array is a named group of them, and anything else describes the package `key`.
    if (isList && !Array.isArray(inner)) return key;
    return namesBelow(inner, isList || LISTS_PACKAGES.test(key));
  });
}
