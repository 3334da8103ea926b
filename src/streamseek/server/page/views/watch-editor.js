// The form for a new watch, or for changing one.

import { named, send } from "../api.js";
import { $, el, formAction, setText } from "../dom.js";
import { server } from "../state.js";
import { addWatch, hasWords, previewOf } from "../watching.js";

const [dialog, form] = [$("#watch-editor"), $("#watch-editor form")];
const [TEXTS, LINES] = [["kind", "query", "min_seconds", "cooldown_seconds", "hours", "time_zone", "webhook"], ["exclude", "notify"]];
const CHOICES = { streams: ({ name }) => name, tags: ({ tags }) => tags, zones: ({ zones }) => Object.keys(zones) };

function fill(watch) {
  for (const field of TEXTS) form[field].value = watch[field] ?? "";
  if (!watch.hours) form.time_zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
  for (const field of LINES) form[field].value = watch[field]?.join("\n") ?? "";
  for (const [name, valuesOf] of Object.entries(CHOICES)) {
    const chosen = watch[name] ?? [];
    const box = (value) => el("input", { type: "checkbox", name, value, checked: chosen.includes(value) });
    const values = [...new Set([...chosen, ...(server.streams ?? []).flatMap(valuesOf)])];
    $(`#pick-${name} div`).replaceChildren(...values.map((value) => el("label", { className: "chip" }, box(value), el("span", { className: "cut" }, value))));
  }
}

/** A disabled field counts as empty. */
function read() {
  const data = new FormData(form);
  const text = (field) => data.get(field)?.trim() || null;
  const rule = Object.fromEntries([
    ...TEXTS.map((field) => [field, text(field)]),
    ...LINES.map((field) => [field, text(field)?.split(/\s*\n\s*/) ?? []]),
    ...Object.keys(CHOICES).map((field) => [field, data.getAll(field)]),
  ]);
  return { ...rule, cooldown_seconds: rule.cooldown_seconds ?? 0 };
}

export function editWatch(watch, onSaved) {
  setText($("h2", form), watch.name ?? "New watch");
  fill(watch);
  form.onchange = formAction(form, async () => {
    const worded = hasWords(form.kind.value);
    for (const field of [form.query, form.exclude]) field.parentElement.hidden = field.disabled = !worded;
    $("#pick-zones").disabled = !worded && form.kind.value !== "unusual";
    setText($("output", form), await previewOf({ ...watch, ...read() }));
  });
  form.onsubmit = formAction(form, async () => {
    await (watch.name ? send("PATCH", named("watches", watch.name), read()) : addWatch(read()));
    dialog.close();
    await onSaved();
  });
  form.cancel.onclick = () => dialog.close();
  form.onchange();
  dialog.showModal();
}
