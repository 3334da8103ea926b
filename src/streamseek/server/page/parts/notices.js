// What the page tells without being asked: the server's troubles, and the outcome of an action.

import { toasts } from "../core/actions.js";
import { asked, viewLink } from "../core/address.js";
import { html, useEffect, useListener, useRef, useState } from "../core/html.js";
import { useServer } from "../core/server.js";

const TOAST_MILLISECONDS = 8000;

function BannerText() {
  const { status, error } = useServer();
  if (error) return html`<p>${error} Trying again…</p>`;
  if (status?.preparing) {
    const { step, done, total } = status.preparing;
    return html`
      <p>First run: ${step}. This happens only once, and you can add streams meanwhile.</p>
      <progress aria-label="Preparing the model" ...${total ? { value: done / total } : {}} />`;
  }
  const notes = status ? [...status.problems, ...status.warnings] : [];
  const leadsToWatches = status?.deliveries_waiting > 0 && asked.view !== "watches" && !asked.display;
  return notes.length > 0 && html`<p>${notes.join(" ")} ${leadsToWatches && html`<a href=${viewLink("watches")}>See the watches</a>`}</p>`;
}

export const Banner = () => html`<div id="banner" role="status"><${BannerText} /></div>`;

/** A popover, so that it lies above a dialog too. */
export function Toast() {
  const [shown, show] = useState();
  const element = useRef();
  useListener(toasts, "toast", ({ detail }) => show({ message: detail }));
  useEffect(() => {
    if (!shown) return;
    element.current.showPopover();
    const timer = setTimeout(show, TOAST_MILLISECONDS);
    return () => {
      clearTimeout(timer);
      element.current.hidePopover();
    };
  }, [shown]);
  return html`<p id="toast" popover="manual" role="alert" ref=${element}>${shown?.message}</p>`;
}
