import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repositoryOf } from '../../src/base/repository.ts';
import { projectConfigPaths } from '../../src/config/sources.ts';
import { scratch } from '../support/scratch.ts';

test("the empty .git that a host's sandbox leaves in a folder above is no repository", () => {
  const box = scratch();
  mkdirSync(join(box.home, '.git'));
  box.write(join(box.root, '.git'), '');
  expect(repositoryOf(box.project)).toBeUndefined();
  box.commit();
  expect(repositoryOf(join(box.project, 'src'))).toBe(box.project);
});

test("nor does it hide the project's config from a folder below", () => {
  const box = scratch();
  const config = box.write('lictor.toml', '');
  box.commit();
  mkdirSync(join(box.project, 'sub/.git'), { recursive: true });
  expect(projectConfigPaths(box.paths, join(box.project, 'sub'))).toEqual([config]);
});
