// Preact and its templates. Whatever is put into a template stays text.

import { useEffect, useMemo, useReducer } from "../vendor/hooks.js";
import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

export * from "../vendor/hooks.js";
export { createContext, render } from "../vendor/preact.js";

export const html = htm.bind(h);

/** The names whose conditions hold, as a `class`. */
export const classes = (conditions) => Object.keys(conditions).filter((name) => conditions[name]).join(" ");

/** Gives a count of redraws, and the function that asks for one. */
export const useRedraw = () => useReducer((count) => count + 1, 0);

export function useListener(target, name, listener) {
  useEffect(() => {
    target.addEventListener(name, listener);
    return () => target.removeEventListener(name, listener);
  });
}

/** Single keys, wherever they are not being typed into a field. */
export function useKeys(handlers) {
  useListener(document, "keydown", (event) => {
    const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
    const handler = handlers[event.key?.toLowerCase()];
    if (!handler || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    handler(event);
  });
}

export function useObjectUrl(blob) {
  const url = useMemo(() => blob && URL.createObjectURL(blob), [blob]);
  useEffect(() => () => url && URL.revokeObjectURL(url), [url]);
  return url;
}
