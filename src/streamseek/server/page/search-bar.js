// The search box and its refinements.

import { $, action, el, setLabel, syncList } from "./dom.js";
import { exampleCopy, useExample } from "./example.js";
import { ask, asked, hasQuery, on, server } from "./state.js";

const TYPING_MILLISECONDS = 180;
const box = $("#query");
const without = (list, item) => list.filter((each) => each !== item);
const askedBefore = new Set([""]);
let typing;

function submit() {
  clearTimeout(typing);
  askedBefore.add(box.value);
  if (box.value !== asked.q) ask({ q: box.value, pin: "" });
}

function chip({ label, text, picture, toggles, press }) {
  const button = el("button", { type: "button", className: toggles ? "chip" : "chip on", onclick: press });
  button.append(...(picture ? [el("img", { src: picture, alt: "" })] : []), el("span", { className: "cut" }, text), toggles ? "" : "×");
  setLabel(button, label);
  return Object.assign(button, { update: ({ pressed }) => toggles && (button.ariaPressed = pressed) });
}

function render() {
  const tags = new Set([...(server.streams ?? []).flatMap((stream) => stream.tags), ...asked.tag].sort());
  const example = { id: asked.example, label: "Remove the example picture", text: "like this", picture: exampleCopy() };
  const chips = [
    ...(asked.example ? [{ ...example, press: () => ask({ example: "" }) }] : []),
    ...asked.exclude.map((words) => ({
      label: `Stop excluding ${words}`,
      text: `not ${words}`,
      press: () => ask({ exclude: without(asked.exclude, words) }),
    })),
    ...[...tags].map((tag) => ({
      label: `Only streams tagged ${tag}`,
      text: `#${tag}`,
      toggles: true,
      pressed: asked.tag.includes(tag),
      press: () => ask({ tag: asked.tag.includes(tag) ? without(asked.tag, tag) : [...asked.tag, tag] }),
    })),
  ];
  syncList($("#chips"), chips, (each) => each.id ?? each.label, chip);
  $("#alert-me").disabled = !hasQuery();
}

export function startSearchBar() {
  box.oninput = () => {
    clearTimeout(typing);
    // The server has a repeated query ready, so only a new one waits for the typing to pause.
    typing = setTimeout(submit, askedBefore.has(box.value) ? 0 : TYPING_MILLISECONDS);
  };
  $("#search").onsubmit = action(() => {
    submit();
    if (asked.view === "streams" || asked.view === "alerts") ask({ view: "wall" });
  });
  $("#exclude").onsubmit = $("#exclude").onchange = action(({ currentTarget: form }) => {
    const words = form[0].value.trim();
    form.reset();
    if (words) ask({ exclude: [...without(asked.exclude, words), words] });
  });
  $("#pick-image").onclick = () => $("#image").click();
  $("#image").onchange = action(({ target }) => useExample(target.files[0]).finally(() => (target.value = "")));
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = document.onpaste = action((event) => {
    const [file] = (event.dataTransfer ?? event.clipboardData).files;
    if (file || event.type === "drop") event.preventDefault();
    return file && useExample(file);
  });
  document.onkeydown = (event) => {
    if (event.key !== "/" || event.target.matches("input, select")) return;
    event.preventDefault();
    box.focus();
    box.select();
  };
  on("asked", () => {
    if (box.value !== asked.q) box.value = asked.q;
    render();
  });
  on("server", render);
}
