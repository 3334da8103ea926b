// What the user is asking, which lives in the page's address, and what the server last said.

import { get, repeat } from "./api.js";

const LISTS = ["exclude", "tag"];
const DEFAULTS = { view: "wall", q: "", example: "", pin: "", since: "3600", sensitivity: "0.5" };

export const events = new EventTarget();
export const server = { streams: null, status: null, reachable: true };
export const asked = {};

export const on = (name, handler, signal) => events.addEventListener(name, handler, { signal });

export function readAddress() {
  const parameters = new URLSearchParams(location.search);
  for (const [name, usual] of Object.entries(DEFAULTS)) asked[name] = parameters.get(name) ?? usual;
  for (const name of LISTS) asked[name] = parameters.getAll(name);
  events.dispatchEvent(new Event("asked"));
}

export function link(changes) {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries({ ...asked, ...changes })) {
    if (value !== DEFAULTS[name]) for (const each of [value].flat()) parameters.append(name, each);
  }
  return `${location.pathname}${parameters.size ? "?" : ""}${parameters}`;
}

export function ask(changes) {
  history["view" in changes ? "pushState" : "replaceState"](null, "", link(changes));
  readAddress();
}

export const hasQuery = () => Boolean(asked.q.trim() || asked.example);
export const criteria = () => ({ q: asked.q.trim(), example: asked.example, exclude: asked.exclude, tag: asked.tag });
export const subject = () => (asked.q.trim() ? `“${asked.q.trim()}”` : "something like the example");

export async function refreshServer() {
  try {
    const [{ streams }, status] = await Promise.all([get("streams", { addresses: String(asked.view === "streams") }), get("status")]);
    Object.assign(server, { streams, status, reachable: true });
  } catch {
    server.reachable = false;
  }
  events.dispatchEvent(new Event("server"));
}

export const keepServerFresh = () => repeat(refreshServer, 1500);
