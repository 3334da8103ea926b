// The live ranking, kept calm: a stream passes another only when it is clearly ahead.

import { repeat } from "./api.js";
import { search } from "./example.js";
import { criteria, hasQuery, on } from "./state.js";

const CLEAR_LEAD = 1.0; // in log-odds
const FLOOR = 0.002; // scores below this are all just "no"
const HISTORY = 40;
const odds = (score) => Math.log((score + FLOOR) / (1 - score + FLOOR));
const beats = (one, other) => odds(one.score) > odds(other.score) + (one.match && !other.match ? CLEAR_LEAD / 4 : CLEAR_LEAD);

export function calmOrder(previous, results) {
  const places = new Map(previous.map((result, place) => [result.stream, place]));
  const order = results.toSorted((a, b) => (places.get(a.stream) ?? places.size) - (places.get(b.stream) ?? places.size));
  const calm = [];
  for (const result of order) {
    const place = calm.findIndex((other) => beats(result, other));
    calm.splice(place < 0 ? calm.length : place, 0, result);
  }
  return calm;
}

/** Calls `show` with `{results}`, `{error}`, or null when nothing is being asked. Each result has a `history`. */
export function watchRanking(show, signal) {
  let current, question;

  function restart() {
    if (question === (question = JSON.stringify(criteria()))) return;
    current?.abort();
    const own = AbortSignal.any([signal, (current = new AbortController()).signal]);
    if (!hasQuery()) return show(null);
    let previous = [];
    repeat(async () => {
      try {
        const reply = await search("search", {}, own);
        const histories = new Map(previous.map((result) => [result.stream, result.history]));
        for (const result of reply.results) result.history = [...(histories.get(result.stream) ?? Array(HISTORY).fill(result.score)), result.score].slice(-HISTORY);
        previous = calmOrder(previous, reply.results);
        if (!own.aborted) show({ ...reply, results: previous });
      } catch (error) {
        if (!own.aborted) show({ error: error.message });
        throw error;
      }
    }, 500, own);
  }

  on("asked", restart, signal);
  restart();
}
