// Small controls that several views share.

import { asked, link, narrow } from "../core/address.js";
import { html, useRef, useState } from "../core/html.js";

const MOST_CHOICES = 40;

export const toggled = (list, item) => (list.includes(item) ? list.filter((each) => each !== item) : [...list, item]);

export const RemovableChip = ({ text, onRemove, children }) => html`
  <button type="button" class="chip on" onClick=${onRemove}>
    <span class="spoken">Remove </span>${children}<span class="cut">${text}</span><span aria-hidden="true">×</span>
  </button>`;

export function FileButton({ id, accept, onFile, children, ...button }) {
  const input = useRef();
  function take({ target }) {
    if (target.files[0]) onFile(target.files[0]);
    target.value = ""; // or the same file could not be picked again
  }
  return html`
    <button type="button" ...${button} onClick=${() => input.current.click()}>${children}</button>
    <input id=${id} ref=${input} type="file" accept=${accept} hidden onChange=${take} />`;
}

/** Any number of options, of which a long list shows those that fit what is typed. */
export function Choices({ legend, options, chosen, onChange }) {
  const [typed, setTyped] = useState("");
  const all = [...new Set([...options, ...chosen])];
  const fitting = all.filter((option) => option.toLowerCase().includes(typed.trim().toLowerCase()));
  const shown = fitting.filter((option, at) => at < MOST_CHOICES || chosen.includes(option));
  if (!all.length) return null;
  return html`
    <fieldset class="choices">
      <legend>${legend}</legend>
      ${all.length > MOST_CHOICES / 2 && html`
        <input type="search" aria-label="Find among these" placeholder="Find…" onInput=${({ target }) => setTyped(target.value)} />`}
      <div>
        ${shown.map((option) => html`
          <label key=${option} class="chip">
            <input type="checkbox" checked=${chosen.includes(option)} onChange=${() => onChange(toggled(chosen, option))} />
            <span class="cut">${option}</span>
          </label>`)}
        ${fitting.length > shown.length && html`<span class="quiet">and ${fitting.length - shown.length} more</span>`}
      </div>
    </fieldset>`;
}

/** A select whose value is the part `name` of the address. `options` are pairs of a value and its words. */
export function Filter({ label, name, options, value = asked[name] }) {
  const all = options.some(([own]) => own === value) ? options : [...options, [value, value]];
  return html`
    <label>${label}
      <select value=${value} onChange=${({ target }) => narrow({ [name]: target.value })}>
        ${all.map(([own, words]) => html`<option key=${own} value=${own}>${words}</option>`)}
      </select>
    </label>`;
}

export const NameFilter = ({ label, name, items = [] }) => html`
  <${Filter} label=${label} name=${name} options=${[["", "All"], ...items.map((item) => [item.name, item.name])]} />`;

export const FindBox = ({ placeholder }) => html`
  <label class="wide">Find
    <input type="search" value=${asked.find} placeholder=${placeholder} autocomplete="off"
      onInput=${({ target }) => narrow({ find: target.value }, { replace: Boolean(asked.find) })} />
  </label>`;

export const isFound = (...texts) => texts.flat().some((text) => text?.toLowerCase().includes(asked.find.trim().toLowerCase()));

export const askedPage = () => Math.max(parseInt(asked.page) || 1, 1);

/** The items of the page in the address, and the links to its neighbours. */
export function paged(items, size) {
  const last = Math.max(Math.ceil(items.length / size), 1);
  const page = Math.min(askedPage(), last);
  const shown = items.slice((page - 1) * size, page * size);
  const first = (page - 1) * size + 1;
  const pager = last > 1 && html`
    <p class="pager">
      ${page > 1 && html`<a class="button" href=${link({ page: page - 1 })}>Previous</a>`}
      <span class="quiet">${first}–${first + shown.length - 1} of ${items.length.toLocaleString()}</span>
      ${page < last && html`<a class="button" href=${link({ page: page + 1 })}>Next</a>`}
    </p>`;
  return [shown, pager];
}

/** Buttons for a verdict. Pressing the one that holds takes it back, which `onJudge` gets as null. */
export const VerdictButtons = ({ verdict, onJudge, keys }) =>
  [["right", "✓", "Right"], ["wrong", "✗", "Wrong"]].map(([own, sign, words]) => html`
    <button class="chip ${own}" aria-pressed=${verdict === own} aria-keyshortcuts=${keys && words[0]}
      onClick=${() => onJudge(verdict === own ? null : own)}><span aria-hidden="true">${sign}</span>${words}</button>`);
