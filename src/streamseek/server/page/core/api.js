// Talking to the server. Every request ends, with its content or with a sentence fit to show.

import { announce } from "./changes.js";

const UNREACHABLE = "The server cannot be reached.";
const SILENT = "The server does not answer.";
const USUAL_SECONDS = 30;
let tokenRenewedAt = -Infinity; // a request from before then may carry the old token, and its refusal means nothing

/** A list is one pair for each of its values. */
export const pairsOf = (entries) => entries.flatMap(([name, value]) => [value].flat().map((each) => [name, each]));

export const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export function apiUrl(path, parameters = {}) {
  const pairs = pairsOf(Object.entries(parameters));
  const query = new URLSearchParams(pairs.filter(([, value]) => (value ?? "") !== "")).toString();
  return `api/${path}${query && "?"}${query}`;
}

export const named = (path, name) => `${path}/${encodeURIComponent(name)}`;

/** For things that the server keeps between requests. `crypto.randomUUID` is missing on plain HTTP. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** `read` takes the content from a good response. A refusal is an error with the server's words and its `status`. */
export async function request(url, { method, body, signal, seconds = USUAL_SECONDS, read = readJson } = {}) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const content = isJson ? { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } } : { body };
  const limits = [AbortSignal.timeout(1000 * seconds), signal].filter(Boolean);
  const askedAt = performance.now();
  let response;
  try {
    response = await fetch(url, { method, ...content, signal: AbortSignal.any(limits) });
    if (response.ok) return await read(response);
  } catch {
    throw new Error(limits[0].aborted ? SILENT : UNREACHABLE);
  }
  if (response.status === 401 && askedAt > tokenRenewedAt) location.reload(); // which brings up the sign-in
  const fromProxy = response.status >= 502 ? UNREACHABLE : `The server answered ${response.status}.`;
  const { detail = fromProxy } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail), { status: response.status });
}

export const readJson = (response) => (response.status === 204 ? null : response.json());
export const readBlob = (response) => response.blob();
export const get = (path, parameters, options) => request(apiUrl(path, parameters), options);

/** A change. Whatever its outcome, all that is shown is asked for again. */
export const send = (method, path, body, parameters) =>
  request(apiUrl(path, parameters), { method, body, seconds: 4 * USUAL_SECONDS }).finally(() => announce("edits"));

/** Gives the new token, which a reload would wipe from the screen. */
export async function renewToken(role) {
  tokenRenewedAt = Infinity;
  const { token } = await send("POST", `page/tokens/${role}`).finally(() => (tokenRenewedAt = performance.now()));
  return token;
}

/** The server refuses it if one of these fields is no longer as in `listed`. */
export function edit(path, listed, changes) {
  const expected = Object.fromEntries(Object.keys(changes).map((field) => [field, listed[field]]));
  return send("PATCH", named(path, listed.name), { ...changes, expected });
}
