// The list of watches, and making new ones.

import { get, named, send } from "../api.js";
import { $, action, el, setText, syncList } from "../dom.js";
import { ask, asked, criteria } from "../state.js";
import { clock, plural } from "../words.js";

export const KINDS = {
  appears: "appears",
  disappears: "no longer shows",
  unusual: "a stream looks unusual",
  offline: "a stream is offline",
  black: "a stream is black",
  frozen: "a stream is frozen",
};
const RULE = ["kind", "query", "description", "exclude", "streams", "tags", "zones", "sensitivity", "min_seconds", "cooldown_seconds", "hours"];
const form = $("#new-watch");
const hasWords = (kind) => kind === "appears" || kind === "disappears";

async function previewOf(watch) {
  if (!watch.query || watch.has_image) return "";
  const rule = Object.fromEntries(Object.entries(watch).filter(([field]) => RULE.includes(field)));
  const { count, since } = await send("POST", "previews", rule);
  return since === null ? "There is no history of these streams to try it on." : `This would have fired ${plural(count, "time")} since ${clock(since)}.`;
}

function summary(watch) {
  const what = watch.query ? `“${watch.query}” ` : watch.has_image ? "something like the example " : "";
  const parts = [`When ${what}${KINDS[watch.kind]}`, ...watch.exclude.map((words) => `not ${words}`), ...watch.tags.map((tag) => `#${tag}`)];
  return [...parts, ...watch.streams, ...watch.zones, watch.hours, watch.webhook && "webhook", watch.notify.length && "Apprise"].filter(Boolean).join(" · ");
}

function card(watch) {
  const path = named("watches", watch.name);
  const [about, preview, error] = ["quiet", "quiet", "error"].map((className) => el("p", { className }));
  const showPreview = action(async () => setText(preview, await previewOf(watch)));
  const slider = el("input", { type: "range", min: 0, max: 1, step: 0.05, ariaLabel: `Sensitivity of ${watch.name}` });
  slider.onchange = action(async () => {
    watch = await send("PATCH", path, { sensitivity: slider.valueAsNumber });
    await showPreview();
  });
  const remove = el("button", { className: "chip for-owner", ariaLabel: `Remove ${watch.name}` }, "Remove");
  remove.onclick = action(() => confirm(`Remove the watch “${watch.name}”?`) && send("DELETE", path).then(refreshWatches));
  const heading = el("div", { className: "row" }, el("h3", { className: "cut" }, watch.name), remove);
  const tuning = el("label", { className: "inline for-owner", hidden: !hasWords(watch.kind) && watch.kind !== "unusual" }, "Sensitivity", slider);
  const update = (latest) => {
    watch = latest;
    if (document.activeElement !== slider) slider.value = watch.sensitivity;
    setText(about, summary(watch));
    setText(error, watch.error ?? "");
  };
  const element = el("li", { className: "card stack", update }, heading, about, tuning, preview, error);
  new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && showPreview()).observe(element);
  return element;
}

export async function refreshWatches() {
  syncList($("#watches"), (await get("watches")).watches, (watch) => watch.name, card);
}

async function add(stem, rule) {
  const taken = new Set((await get("watches")).watches.map((watch) => watch.name));
  const base = stem.replaceAll("/", " ").slice(0, 90);
  let name = base;
  for (let number = 2; taken.has(name); number++) name = `${base} (${number})`;
  await send("POST", "watches", { name, ...rule });
  await refreshWatches();
}

function formRule() {
  const { notify, ...rule } = Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()));
  return { ...rule, tags: asked.tag, notify: notify ? [notify] : [] };
}

export function startWatches() {
  $("#alert-me").onclick = action(async () => {
    const { q, example, exclude, tag } = criteria();
    await add(q || "like the example", { query: q || null, example: example || null, exclude, tags: tag });
    ask({ view: "alerts" });
  });
  form.onchange = action(async () => {
    form.query.parentElement.hidden = form.query.disabled = !hasWords(form.kind.value);
    setText($("output", form), await previewOf(formRule()));
  });
  form.onsubmit = action(async () => {
    const rule = formRule();
    await add(rule.query ?? KINDS[rule.kind], rule);
    form.reset();
    await form.onchange();
  });
}
