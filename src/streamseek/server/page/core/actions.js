// Things that the user sets off: one run at a time, with any failure shown.

import { useRef, useState } from "./html.js";

export const toasts = new EventTarget();
export const toast = (message) => toasts.dispatchEvent(new CustomEvent("toast", { detail: message }));

/** The server names a field as programs do. The form knows what it is called on screen. */
function inFormsWords(message, form) {
  return message.replace(/^(\w+)[\w.]*: /, (start, field) => {
    const label = form?.elements[field]?.labels?.[0];
    return label ? `${label.firstChild.textContent.trim()}: ` : start;
  });
}

/** Gives `run`, `isBusy` and the last run's `error`. A second press while it is busy does nothing. */
export function useAction(handler, onError) {
  const [state, setState] = useState({});
  const isRunning = useRef(false);
  async function run(argument) {
    const form = argument instanceof SubmitEvent ? argument.target : undefined;
    if (form) argument.preventDefault();
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    try {
      await handler(argument);
      setState({});
    } catch (error) {
      setState({ error: inFormsWords(error.message, form) });
      onError?.(error.message);
    } finally {
      isRunning.current = false;
    }
  }
  return { run, ...state };
}

/** The same where there is no form to show a failure in. */
export const useQuickAction = (handler) => useAction(handler, toast).run;
