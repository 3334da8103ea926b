// What narrows a search: exclusions, an example picture and tags.

import { useQuickAction } from "../core/actions.js";
import { asked, narrow } from "../core/address.js";
import { apiUrl, named } from "../core/api.js";
import { html, useListener, useMemo, useRef } from "../core/html.js";
import { searchByPicture } from "../core/question.js";
import { seeksUnusual } from "../core/ranking.js";
import { useServer } from "../core/server.js";
import { Choices, FileButton, RemovableChip, toggled } from "./controls.js";

const MOST_UNFOLDED_TAGS = 4;

function Tags() {
  const { streams } = useServer();
  const known = useMemo(() => streams?.flatMap((stream) => stream.tags) ?? [], [streams]);
  const tags = [...new Set([...known, ...asked.tag])].sort();
  const isFolded = tags.length > MOST_UNFOLDED_TAGS;
  const chip = (tag) => html`
    <button key=${tag} class="chip" aria-pressed=${asked.tag.includes(tag)} title="Only streams with this tag"
      onClick=${() => narrow({ tag: toggled(asked.tag, tag) })}><span class="cut">#${tag}</span></button>`;
  return html`
    ${isFolded && html`
      <button class="chip" popovertarget="all-tags">Tags (${tags.length})…</button>
      <div id="all-tags" popover="auto" class="card">
        <${Choices} legend="Only streams with these tags" options=${tags} chosen=${asked.tag} onChange=${(tag) => narrow({ tag })} />
      </div>`}
    ${(isFolded ? asked.tag : tags).map(chip)}`;
}

function ExamplePicture() {
  const search = useQuickAction(searchByPicture);
  function take(event) {
    const [file] = (event.dataTransfer ?? event.clipboardData).files;
    if (file || event.type === "drop") event.preventDefault();
    if (file) search(file);
  }
  useListener(document, "dragover", (event) => event.preventDefault());
  useListener(document, "drop", take);
  useListener(document, "paste", take);
  if (!asked.example) {
    return html`<${FileButton} id="image" class="chip" accept="image/*" title="Search by an example picture. You can also drop or paste one" onFile=${search}>Picture…<//>`;
  }
  return html`
    <${RemovableChip} text="like this" onRemove=${() => narrow({ example: "" })}>
      <img src=${apiUrl(named("examples", asked.example))} alt="" />
    <//>`;
}

export function Refinements() {
  const box = useRef();
  function exclude(event) {
    event.preventDefault();
    const words = box.current.value.trim();
    box.current.value = "";
    if (words && !asked.exclude.includes(words)) narrow({ exclude: [...asked.exclude, words] });
  }
  const toggleUnusual = () => narrow(seeksUnusual() ? { unusual: "" } : { unusual: "1", q: "", example: "" });
  return html`
    <div id="refine">
      <form onSubmit=${exclude} onChange=${exclude}>
        <input ref=${box} class="chip" aria-label="Something to exclude" placeholder="Exclude…" maxlength="1000" autocomplete="off" />
      </form>
      ${asked.exclude.map((words) => html`
        <${RemovableChip} key=${words} text="not ${words}" onRemove=${() => narrow({ exclude: toggled(asked.exclude, words) })} />`)}
      <${ExamplePicture} />
      ${asked.view === "wall" && html`<button class="chip" aria-pressed=${seeksUnusual()} onClick=${toggleUnusual} title="Rank the streams by how unexpected they look">Unusual</button>`}
      <${Tags} />
    </div>`;
}
