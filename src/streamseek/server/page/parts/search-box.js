// The box for the words, and turning them into a watch.

import { toast, useAction } from "../core/actions.js";
import { asked, narrow, viewLink, visit } from "../core/address.js";
import { html, useKeys, useRef } from "../core/html.js";
import { criteria, hasQuery, noteTyping } from "../core/question.js";
import { seeksUnusual } from "../core/ranking.js";
import { useServer } from "../core/server.js";
import { watchFor } from "../core/watching.js";
import { quoted } from "../core/words.js";

const PAUSE_MILLISECONDS = 1000;

async function alertMe() {
  const { q, says, example, exclude = [], tag: tags } = criteria();
  const rule = seeksUnusual() ? { kind: "unusual", tags } : { query: q || null, says: says || null, example: example || null, exclude, tags };
  const { name, isNew } = await watchFor(rule);
  toast(isNew ? `Added the watch ${quoted(name)}. Edit it to be told elsewhere too.` : `The watch ${quoted(name)} does that already.`);
  visit(viewLink("watches", { watch: name }));
}

/** Whoever presses the shortcut may not have seen that the box has the focus already. */
function skipShortcut(event) {
  if (event.key === "/" && !event.target.selectionStart) event.preventDefault();
}

export function SearchBox({ isSearching }) {
  const { isOwner, error } = useServer();
  const box = useRef();
  const typing = useRef();
  const adding = useAction(alertMe, toast);
  useKeys({ "/": () => asked.open || (box.current.focus(), box.current.select()) });

  // Back undoes a whole search, and not a letter: typing on stays one step, until a pause and then other words.
  function type({ target: { value } }) {
    const last = typing.current;
    const goesOn = last?.address === location.href && (value.startsWith(asked.q) || Date.now() < last.at + PAUSE_MILLISECONDS);
    noteTyping();
    if (isSearching) narrow({ q: value, pin: "", unusual: "" }, { replace: goesOn });
    else visit(viewLink("wall", { q: value }));
    typing.current = { address: location.href, at: Date.now() };
  }

  function submit(event) {
    event.preventDefault();
    typing.current = undefined;
    if (!isSearching) visit(viewLink("wall"));
    if (matchMedia("(hover: none)").matches) box.current.blur(); // which puts the keyboard away from the answer
  }

  return html`
    <form id="search" role="search" onSubmit=${submit}>
      <input id="query" type="search" ref=${box} value=${asked.q} onInput=${type} maxlength="1000" autocomplete="off"
        aria-label="What to look for" placeholder="Anything, or “words said”" title="Press / to type here" aria-keyshortcuts="/"
        autofocus=${isSearching && !asked.open && !asked.q} onKeyDown=${skipShortcut} />
      ${isOwner && html`<button type="button" class="primary" disabled=${Boolean(error) || (!hasQuery() && !seeksUnusual())}
        aria-disabled=${adding.isBusy} onClick=${adding.run}>Alert me</button>`}
    </form>`;
}
