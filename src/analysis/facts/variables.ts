import type { Env } from '../../base/paths.ts';

/** Notes which variables a piece of work asks for. Where those have the same values, it has the same result. */
export class NotedVariables {
  readonly env: Env;
  readonly #names = new Set<string>();
  #hasListed = false;
  #isAside = false;

  constructor(env: Env) {
    const noting =
      <Result>(look: (env: Env, name: string | symbol) => Result) =>
      (target: Env, name: string | symbol): Result => {
        if (typeof name === 'string' && !this.#isAside) this.#names.add(name);
        return look(target, name);
      };
    this.env = new Proxy(env, {
      get: noting(Reflect.get),
      has: noting(Reflect.has),
      getOwnPropertyDescriptor: noting(Reflect.getOwnPropertyDescriptor),
      ownKeys: (target) => {
        this.#hasListed = true;
        return Reflect.ownKeys(target);
      },
    });
  }

  /** Undefined where it has gone through all of them, so that any other variable might have counted too. */
  get names(): ReadonlySet<string> | undefined {
    return this.#hasListed ? undefined : this.#names;
  }

  /** For a look whose result is the same whatever the values are. */
  aside<Result>(look: () => Result): Result {
    this.#isAside = true;
    try {
      return look();
    } finally {
      this.#isAside = false;
    }
  }
}
