// Dialogs, which are open for as long as they are drawn.

import { useAction } from "../core/actions.js";
import { closeDialog } from "../core/address.js";
import { html, useId, useLayoutEffect, useRef } from "../core/html.js";

export function Dialog({ title, onClose = closeDialog, children, ...rest }) {
  const element = useRef();
  const heading = useId();
  useLayoutEffect(() => {
    const [dialog, opener] = [element.current, document.activeElement];
    dialog.showModal();
    return () => {
      dialog.close();
      opener?.focus({ preventScroll: true });
    };
  }, []);
  return html`
    <dialog ref=${element} aria-labelledby=${heading} onClose=${({ target }) => target.isConnected && onClose()} ...${rest}>
      <div class="row"><h2 id=${heading}>${title}</h2><button class="chip" onClick=${onClose}>Close</button></div>
      ${children}
    </dialog>`;
}

/** In the place of a dialog whose subject has not come yet, or is gone. */
export const Missing = ({ title, reason }) => html`<${Dialog} title=${title}><p class="quiet" role="status">${reason ?? "Loading…"}</p><//>`;

function Conflict({ draft }) {
  const inWords = (value) => [value?.constructor === Object ? Object.keys(value) : value].flat().join(", ") || "nothing";
  const fields = draft.conflicts.map((field) => `${field.replaceAll("_", " ")} is now ${inWords(draft.latest[field])}`);
  return html`
    <div class="warning" role="alert">
      <p>Not saved: this was changed elsewhere meanwhile. Its ${fields.join("; its ")}.</p>
      <button type="button" class="chip" onClick=${() => draft.resolve(false)}>Take that change</button>
      <button type="button" class="chip" onClick=${() => draft.resolve(true)}>Keep mine</button>
    </div>`;
}

/** A form for a `useDraft`, which only Cancel discards. `onSave` gives whether it saved. Messages stay beside Save. */
export function Editor({ title, draft, onSave, warning, children }) {
  function leave() {
    draft.discard();
    closeDialog();
  }
  const saving = useAction(async () => (await onSave()) && leave());
  return html`
    <${Dialog} title=${title}>
      <form class="stack" onSubmit=${saving.run}>
        ${draft.wasKept && html`<p class="warning">These are your unsaved changes from before.</p>`}
        ${children}
        <div class="closing stack">
          ${warning && html`<p class="warning" role="status">${warning}</p>`}
          ${draft.conflicts.length > 0 && html`<${Conflict} draft=${draft} />`}
          <p class="error" role="alert">${saving.error}</p>
          <div class="row">
            <button type="button" onClick=${leave}>Cancel</button>
            <button class="primary" aria-disabled=${saving.isBusy}>Save</button>
          </div>
        </div>
      </form>
    <//>`;
}
