// Watches on the server: listing, naming, previewing, and what an edit to a stream does to them.

import { get, isSame, send } from "./api.js";
import { useReply } from "./replies.js";
import { joined } from "./says.js";
import { TIME_ZONE, clock, plural, quoted, some } from "./words.js";

export const KINDS = {
  appears: "appears",
  disappears: "no longer shows",
  arrives: "arrives",
  left: "is left with nobody beside it",
  unusual: "a stream looks unusual",
  offline: "a stream is offline",
  black: "a stream is black",
  frozen: "a stream is frozen",
  silent: "a stream is silent",
};
export const NEW_WATCH = {
  ...{ name: "", kind: "appears", query: null, says: null, description: null, exclude: [], streams: [], tags: [], zones: [] },
  ...{ sensitivity: 0.5, min_seconds: null, cooldown_seconds: 0, hours: null, time_zone: TIME_ZONE },
  ...{ paused: false, webhook: null, notify: [], notify_end: false },
};
const NOT_OF_THE_RULE = ["name", "paused", "webhook", "notify", "notify_end"];
const RULE = Object.keys(NEW_WATCH).filter((field) => !NOT_OF_THE_RULE.includes(field));

export const hasWords = (kind) => ["appears", "disappears", "arrives", "left"].includes(kind);
export const takesSays = (kind) => ["appears", "disappears"].includes(kind);
export const hasScore = (kind) => hasWords(kind) || kind === "unusual";
export const useWatches = () => useReply("watches", {}, { every: 3000, topics: ["edits"] });

/** What a watch is called unless the user names it. */
export const usualName = ({ kind, query, says }) =>
  (joined(query, says) || (hasWords(kind) ? "like the example" : KINDS[kind])).slice(0, 90).trim();

export function freeName(base, watches) {
  const taken = new Set(watches.map((watch) => watch.name));
  let name = base;
  for (let number = 2; taken.has(name); number++) name = `${base} (${number})`;
  return name;
}

/** Gives the watch, and whether it `isNew`: one that does all of that at all times is not added twice. */
export async function watchFor(fields) {
  const wanted = { ...NEW_WATCH, ...fields };
  const { watches } = await get("watches");
  const compared = ["kind", "query", "says", "description", "exclude", "streams", "tags", "zones", "hours", "paused", "min_seconds"];
  const doesThat = (watch) => compared.every((field) => isSame(watch[field], wanted[field]));
  const existing = !wanted.example && watches.find((watch) => !watch.has_image && doesThat(watch));
  if (existing) return existing;
  return { ...(await send("POST", "watches", { ...wanted, name: freeName(usualName(wanted), watches) })), isNew: true };
}

/** How often a watch with these fields would have fired, in words. `name` is of the watch to start from. */
export function usePreview(fields, name) {
  const body = { ...Object.fromEntries(RULE.map((field) => [field, fields[field]])), watch: name || null };
  const canBeTried = hasWords(fields.kind) && (fields.query || fields.says || fields.has_image);
  const { reply, error } = useReply(canBeTried && "previews", { _: fields.verdicts }, { method: "POST", body, delay: 400 });
  if (!reply) return canBeTried ? (error ?? "Trying it on the past…") : "";
  if (reply.since === null) return "There is no history of these streams to try it on.";
  const untaught = reply.count_without_verdicts === reply.count ? "" : ` Without your verdicts: ${reply.count_without_verdicts}.`;
  return `It would have fired ${plural(reply.count, "time")} since ${clock(reply.since)}.${untaught}`;
}

/** How many views of that stream the watch looks at. */
export function viewsOf(watch, stream) {
  const isChosen = (chosen, own) => !chosen.length || own.some((each) => chosen.includes(each));
  if (!stream || !isChosen(watch.streams, [stream.name]) || !isChosen(watch.tags, stream.tags)) return 0;
  return watch.zones.length ? watch.zones.filter((zone) => Object.hasOwn(stream.zones, zone)).length : 1;
}

/** A warning about the watches that chose something which goes. Each change is a stream before and after, or alone. */
export function lossToWatches(watches, changes) {
  const isChoosy = (watch) => watch.streams.length || watch.tags.length || watch.zones.length;
  const loses = (watch) => changes.some(([before, after]) => viewsOf(watch, after) < viewsOf(watch, before));
  const names = watches.filter((watch) => isChoosy(watch) && loses(watch)).map((watch) => quoted(watch.name));
  return names.length ? `The ${names.length === 1 ? "watch" : "watches"} ${some(names)} will stop looking there.` : "";
}
