// Editing a stream or a watch. Only what changed is sent, and a change made elsewhere meanwhile is never overwritten.

import { edit, get, isSame } from "./api.js";
import { useListener, useState } from "./html.js";

const GONE = 404;
const CHANGED_MEANWHILE = 412;
const unsaved = new Map(); // so that Back loses nothing. Not stored, since a form may hold a password
const fieldsWhere = (fields, test) => Object.fromEntries(Object.entries(fields).filter(([field]) => test(field)));

/** `toForm` turns the item as listed under `path` into what its form holds, and `fromForm` turns that back. */
export function useDraft(path, listed, toForm, fromForm) {
  const key = `${path}/${listed.name}`;
  const [wasKept] = useState(unsaved.has(key));
  const [draft, setDraft] = useState(() => unsaved.get(key) ?? { base: listed, form: toForm(listed) });
  const [latest, setLatest] = useState();
  const { base, form } = draft;
  const changesIn = (held) => {
    const [before, after] = [toForm(base), held].map(fromForm);
    return fieldsWhere(after, (field) => !isSame(after[field], before[field]));
  };
  const changes = changesIn(form);
  const conflicts = latest ? Object.keys(changes).filter((field) => !isSame(latest[field], base[field])) : [];
  useListener(window, "beforeunload", (event) => unsaved.has(key) && event.preventDefault());

  function keep(next) {
    if (Object.keys(changesIn(next.form)).length) unsaved.set(key, next);
    else unsaved.delete(key);
    setDraft(next);
  }

  /** Gives whether it was saved. If not, there are `conflicts` to `resolve`. */
  async function save() {
    try {
      if (Object.keys(changes).length) await edit(path, base, changes);
      return true;
    } catch (error) {
      if (error.status === GONE) throw new Error("Not saved: this has been renamed or removed elsewhere meanwhile.");
      if (error.status !== CHANGED_MEANWHILE) throw error;
      setLatest((await get(path))[path].find((item) => item.name === base.name));
      return false;
    }
  }

  function resolve(keepsMine) {
    const mine = fieldsWhere(changes, (field) => keepsMine || !conflicts.includes(field));
    keep({ base: latest, form: toForm({ ...latest, ...mine }) });
    setLatest();
  }

  const change = (fields) => keep({ base, form: { ...form, ...fields } });
  const field = (name) => ({ name, value: form[name], onInput: ({ target }) => change({ [name]: target.value }) });
  const checkbox = (name) => ({ name, type: "checkbox", checked: form[name], onChange: ({ target }) => change({ [name]: target.checked }) });
  const discard = () => unsaved.delete(key);
  return { base, form, changes, wasKept, latest, conflicts, change, field, checkbox, save, resolve, discard };
}
