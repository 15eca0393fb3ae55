// Asking the gateway. Every request carries the delay, so nothing comes that the reader must not see yet.

const TIMEOUT = 30_000;
const [RETRY, FRESH_FOR] = [3000, 60_000];
const MOST_KEPT = 50;

export class Api {
  #answers = new Map();

  constructor(delay, changed) {
    Object.assign(this, { delay, changed });
  }

  url(path, parameters = {}) {
    const given = Object.entries({ ...parameters, delay: this.delay }).filter(([, value]) => value);
    return `api/${path}${given.length ? "?" : ""}${new URLSearchParams(given)}`;
  }

  /** The answer; or an error whose message is fit to show, with the `status` if the gateway gave one. */
  async get(path, parameters) {
    const signal = AbortSignal.timeout(TIMEOUT);
    const reply = await fetch(this.url(path, parameters), { signal }).catch(() => null);
    const body = await reply?.json().catch(() => undefined);
    if (reply?.ok && body !== undefined) return body;
    const error = new Error(body?.error ?? "hoopcast is not answering");
    throw Object.assign(error, { status: body?.error && reply.status });
  }

  /** `{data, error}` as they stand, for a drawing that cannot wait. `changed` is called when they change. */
  peek(path, parameters) {
    const url = this.url(path, parameters);
    const answer = this.#answers.get(url) ?? { dueAt: 0 };
    this.#answers.delete(url);
    this.#answers.set(url, answer);
    if (this.#answers.size > MOST_KEPT) this.#answers.delete(this.#answers.keys().next().value);
    if (Date.now() >= answer.dueAt) {
      answer.dueAt = Infinity;
      this.get(path, parameters)
        .then(
          (data) => Object.assign(answer, { data, error: null, dueAt: Date.now() + FRESH_FOR }),
          (error) => Object.assign(answer, { error, dueAt: Date.now() + RETRY }),
        )
        .then(this.changed);
    }
    return answer;
  }
}
