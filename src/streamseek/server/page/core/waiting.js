// Waiting, in ways that a signal ends early.

export function sleep(milliseconds, signal) {
  return new Promise((resume) => {
    const timer = setTimeout(wake, milliseconds);
    function wake() {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resume();
    }
    if (signal?.aborted) wake();
    else signal?.addEventListener("abort", wake);
  });
}

export function nextEvent(target, name, signal) {
  return new Promise((resume) => {
    function wake() {
      target.removeEventListener(name, wake);
      signal?.removeEventListener("abort", wake);
      resume();
    }
    target.addEventListener(name, wake);
    if (signal?.aborted) wake();
    else signal?.addEventListener("abort", wake);
  });
}

/** A hidden tab asks the server for nothing. */
export async function untilVisible(signal) {
  if (document.hidden) await nextEvent(document, "visibilitychange", signal);
}
