// Watches on the server: naming, adding and previewing them.

import { get, send } from "./api.js";
import { clock, plural } from "./words.js";

export const KINDS = {
  appears: "appears",
  disappears: "no longer shows",
  arrives: "arrives",
  left: "is left with nobody beside it",
  unusual: "a stream looks unusual",
  offline: "a stream is offline",
  black: "a stream is black",
  frozen: "a stream is frozen",
};
const RULE = ["kind", "query", "description", "exclude", "streams", "tags", "zones", "sensitivity", "min_seconds", "cooldown_seconds", "hours", "time_zone"];

export const hasWords = (kind) => ["appears", "disappears", "arrives", "left"].includes(kind);
export const allWatches = async () => (await get("watches")).watches;

export async function previewOf(watch) {
  if (!watch.query || watch.has_image) return "";
  const rule = Object.fromEntries(Object.entries(watch).filter(([field]) => RULE.includes(field)));
  const { count, since } = await send("POST", "previews", { ...rule, watch: watch.name });
  return since === null ? "There is no history of these streams to try it on." : `This would have fired ${plural(count, "time")} since ${clock(since)}.`;
}

export async function addWatch(rule) {
  const taken = new Set((await allWatches()).map((watch) => watch.name));
  const base = (rule.query ?? (rule.example ? "like the example" : KINDS[rule.kind])).replaceAll("/", " ").slice(0, 90);
  let name = base;
  for (let number = 2; taken.has(name); number++) name = `${base} (${number})`;
  return send("POST", "watches", { name, ...rule });
}
