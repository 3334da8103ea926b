// The live ranking, kept calm: a stream passes another only when it is clearly ahead.

import { asked } from "./address.js";
import { useMemo, useRef } from "./html.js";
import { criteria, hasQuery, useAnswer } from "./question.js";

const CLEAR_LEAD = 1.0; // in log-odds
const FLOOR = 0.002; // scores below this are all just "no"
const REST_MILLISECONDS = 2500; // between moves, or a wall of busy cameras would never stand still
export const KEPT_SCORES = 40;

const odds = (score) => Math.log((score + FLOOR) / (1 - score + FLOOR));
const neededLead = (one, other) => (one.match && !other.match ? CLEAR_LEAD / 4 : CLEAR_LEAD);
const beats = (one, other) => odds(one.score) > odds(other.score) + neededLead(one, other);

/** Those that `order` does not name come last. */
export function inOrder(items, order, nameOf = (stream) => stream.name) {
  const places = new Map(order.map((name, place) => [name, place]));
  const placeOf = (item) => places.get(nameOf(item)) ?? places.size;
  return items.toSorted((a, b) => placeOf(a) - placeOf(b));
}

const streamOf = (result) => result.stream;
const sameOrder = (previous, results) => inOrder(results, previous.map(streamOf), streamOf);

export function calmOrder(previous, results) {
  const calm = [];
  for (const result of sameOrder(previous, results)) {
    const place = calm.findIndex((other) => beats(result, other));
    calm.splice(place < 0 ? calm.length : place, 0, result);
  }
  return calm;
}

function withHistories(previous, results) {
  const histories = new Map(previous.map((result) => [result.stream, result.history]));
  return results.map((result) => {
    const earlier = histories.get(result.stream) ?? [];
    return { ...result, history: [...earlier, result.score].slice(-KEPT_SCORES) };
  });
}

export const seeksUnusual = () => Boolean(asked.unusual) && !hasQuery();

/**
 * As `useReply`, with `results` by stream, each with its recent scores as `history`. `order` names the streams, and
 * stays as it was until there is a new answer, so that tiles move once.
 */
export function useRanking(limit) {
  const path = hasQuery() ? "search" : seeksUnusual() && "unusual";
  const { reply, error } = useAnswer(path, { limit }, { every: 500 });
  const question = JSON.stringify([path, criteria()]);
  const shown = useRef({ results: [] });
  const results = useMemo(() => {
    if (!reply) return new Map();
    const previous = shown.current.question === question ? shown.current.results : [];
    const latest = withHistories(previous, reply.results);
    const rests = previous.length > 0 && Date.now() < shown.current.restsUntil;
    const restsUntil = rests ? shown.current.restsUntil : Date.now() + REST_MILLISECONDS;
    shown.current = { question, restsUntil, results: (rests ? sameOrder : calmOrder)(previous, latest) };
    return new Map(shown.current.results.map((result) => [result.stream, result]));
  }, [reply]);
  const order = path ? shown.current.results.map(streamOf) : [];
  return { isAsked: Boolean(path), reply, error, results, order };
}
