// All that the user has asked for or opened lives in the page's address, so that Back, reload and links work.

import { pairsOf } from "./api.js";
import { useLayoutEffect, useRedraw } from "./html.js";

export const VIEWS = ["wall", "follow", "rewind", "alerts", "watches", "streams"];
const QUESTION = { q: "", example: "", exclude: [], tag: [], display: "" }; // which goes along from view to view
const DIALOG = { open: "", item: "", at: "", moment: "", box: "" };
const DEFAULTS = {
  view: "wall",
  ...QUESTION,
  ...{ unusual: "", page: "", topic: "", grouped: "" },
  ...{ pin: "", sensitivity: "0.5" },
  ...{ stream: "", since: "", until: "", on: "", stretch: "", all: "" },
  ...{ watch: "", verdict: "", from: "", to: "", dismissed: "", before: "" },
  ...{ find: "", state: "", sort: "" },
  ...DIALOG,
};
const SHOWN_FROM_THE_TOP = ["view", "page", "before", "pin", "q", "example"];
const moves = new EventTarget();
let isGoingBack = false;

export let asked = read();

function read() {
  const parameters = new URLSearchParams(location.search);
  const valueOf = (name, usual) => (Array.isArray(usual) ? parameters.getAll(name) : (parameters.get(name) ?? usual));
  const values = Object.fromEntries(Object.entries(DEFAULTS).map(([name, usual]) => [name, valueOf(name, usual)]));
  const view = VIEWS.includes(values.view) ? values.view : DEFAULTS.view;
  return { ...values, view, tag: values.tag.map((tag) => tag.trim().toLowerCase()) };
}

function moved() {
  isGoingBack = false;
  asked = read();
  moves.dispatchEvent(new Event("move"));
}

/** The present address with these changes. */
export function link(changes) {
  const given = Object.entries({ ...asked, ...changes }).filter(([name, value]) => value !== DEFAULTS[name]);
  const pairs = pairsOf(given);
  return `./${pairs.length ? "?" : ""}${new URLSearchParams(pairs)}`;
}

/** Another view of the same question. */
export function viewLink(view, changes) {
  const question = Object.fromEntries(Object.keys(QUESTION).map((name) => [name, asked[name]]));
  return link({ ...DEFAULTS, ...question, view, ...changes });
}

export const dialogLink = (open, item = "", changes) => link({ ...DIALOG, open, item, ...changes });

export function visit(url, { replace = false } = {}) {
  const before = asked;
  const isSame = new URL(url, location).href === location.href;
  const opensDialog = !before.open && new URL(url, location).searchParams.has("open");
  if (replace || isSame) history.replaceState(history.state, "", url);
  else history.pushState({ opensDialog }, "", url);
  moved();
  if (SHOWN_FROM_THE_TOP.some((name) => before[name] !== asked[name])) scrollTo(0, 0);
}

export const go = (changes, options) => visit(link(changes), options);

/** A change to what a list holds, which starts it from its top. */
export const narrow = (changes, options) => go({ page: "", before: "", ...changes }, options);

export function closeDialog() {
  if (isGoingBack || !asked.open) return;
  isGoingBack = Boolean(history.state?.opensDialog);
  if (isGoingBack) history.back();
  else go(DIALOG, { replace: true });
}

/** For the root component, which is drawn again at each move. */
export function useAddress() {
  const [, redraw] = useRedraw();
  useLayoutEffect(() => moves.addEventListener("move", redraw), []);
}

addEventListener("popstate", moved);
document.addEventListener("click", (event) => {
  const anchor = event.target.closest('a[href^="./"]');
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  visit(anchor.href, { replace: "replace" in anchor.dataset });
});
