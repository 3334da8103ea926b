// The list of watches, and turning a search into one.

import { named, send } from "../api.js";
import { $, action, el, setText, syncList, toast } from "../dom.js";
import { ask, asked, criteria } from "../state.js";
import { KINDS, addWatch, allWatches, hasWords, previewOf } from "../watching.js";
import { editWatch } from "./watch-editor.js";

function summary(watch) {
  const what = watch.query ? `“${watch.query}” ` : watch.has_image ? "something like the example " : "";
  const parts = [watch.paused && "Paused", `When ${what}${KINDS[watch.kind]}`, ...watch.exclude.map((words) => `not ${words}`), ...watch.tags.map((tag) => `#${tag}`)];
  return [...parts, ...watch.streams, ...watch.zones, watch.hours && [watch.hours, watch.time_zone].join(" ").trim(), watch.webhook && "webhook", watch.notify.length && "Apprise"].filter(Boolean).join(" · ");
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
  const [edit, remove] = ["Edit", "Remove"].map((verb) => el("button", { className: "chip for-owner", ariaLabel: `${verb} ${watch.name}` }, verb));
  edit.onclick = () => editWatch(watch, () => refreshWatches().then(showPreview));
  remove.onclick = action(async () => {
    if (!confirm(`Remove the watch “${watch.name}”?`)) return;
    await send("DELETE", path).then(refreshWatches);
    $("#new-watch").focus();
  });
  const heading = el("div", { className: "row" }, el("h3", { className: "cut" }, watch.name), edit, remove);
  const tuning = el("label", { className: "inline for-owner", hidden: !hasWords(watch.kind) && watch.kind !== "unusual" }, "Fewer", slider, "More alerts");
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
  syncList($("#watches"), await allWatches(), (watch) => watch.name, card);
}

export function startWatches() {
  $("#alert-me").onclick = action(async () => {
    const { q, example, exclude, tag } = criteria();
    const rule = { kind: "appears", query: q || null, exclude, tags: tag, streams: [], zones: [] };
    const same = (watch) => !watch.has_image && Object.keys(rule).every((field) => String(watch[field]) === String(rule[field]));
    const existing = !example && (await allWatches()).find(same);
    const { name } = existing || (await addWatch({ ...rule, example: example || null }));
    toast(existing ? `The watch “${name}” does that already.` : `Added the watch “${name}”. Edit it to be notified elsewhere.`);
    ask({ view: "alerts" });
    await refreshWatches();
  });
  $("#new-watch").onclick = () => editWatch({ kind: "appears", tags: asked.tag, cooldown_seconds: 0 }, refreshWatches);
}
