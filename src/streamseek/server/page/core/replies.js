// Replies, each tied to the question that it answers.

import { apiUrl, readJson, request } from "./api.js";
import { changes } from "./changes.js";
import { expiry, useFresh } from "./freshness.js";
import { useLayoutEffect, useState } from "./html.js";
import { sleep, untilVisible } from "./waiting.js";

const RETRY_MILLISECONDS = 1000;
const BYTES_A_MILLISECOND = 150; // so a long reply, such as of 1,000 streams, is asked for less often

/**
 * Asks until the question changes. With no `path`, it asks nothing. It gives:
 * - `reply`, only if that is to this very question, and still fresh
 * - `last`, the newest to this question however old, for what does not claim to be happening now
 * - `error`, why the newest attempt failed
 *
 * Options are those of `request`, and: ask again `every` so many milliseconds, or else never; ask again at once on one
 * of these `topics`; start after a `delay`.
 */
export function useReply(path, parameters, options = {}) {
  const url = path ? apiUrl(path, parameters) : null;
  const question = JSON.stringify([url, options.body]);
  const [state, setState] = useState({});
  useLayoutEffect(() => {
    if (!url) return;
    const leaving = new AbortController();
    keepAsking(url, options, (outcome) => setState({ question, ...outcome }), leaving.signal);
    return () => {
      leaving.abort();
      setState({});
    };
  }, [question]);
  const { last, error, expires } = state.question === question ? state : {};
  return { reply: useFresh(expires) ? last : undefined, last, error };
}

async function keepAsking(url, { every = Infinity, topics = [], delay = 0, ...options }, report, signal) {
  let last, outdated;
  for (const topic of topics) changes.addEventListener(topic, () => outdated?.abort(), { signal });
  signal.addEventListener("abort", () => outdated?.abort());
  if (delay > 0) await sleep(delay, signal);
  while (!signal.aborted) {
    await untilVisible(signal);
    outdated = new AbortController();
    const askedAt = Date.now();
    let pause = every;
    const readAndWeigh = (response) => {
      pause = Math.max(every, response.headers.get("Content-Length") / BYTES_A_MILLISECOND);
      return readJson(response);
    };
    let outcome;
    try {
      last = await request(url, { read: readAndWeigh, ...options, signal });
      outcome = { last, expires: expiry(pause + Date.now() - askedAt) };
    } catch (error) {
      const isMistake = error.status < 500 && error.status !== 429;
      pause = isMistake ? Math.max(every, RETRY_MILLISECONDS) : RETRY_MILLISECONDS;
      outcome = { last, error: error.message };
    }
    if (signal.aborted) return;
    report(outcome);
    // A storm of events must not become one of requests.
    const least = Math.min(pause, 2 * RETRY_MILLISECONDS) / 10;
    await sleep(least, signal);
    await sleep(Math.min(pause - least, 2 ** 31 - 1), outdated.signal);
  }
}
