// Word that something has changed, so that it is asked for at once. Without it, everything is only a little later.

export const changes = new EventTarget();
export const announce = (topic) => changes.dispatchEvent(new Event(topic));

export function listenForChanges() {
  const script = new URL("changes-worker.js", import.meta.url);
  const port = window.SharedWorker ? new SharedWorker(script).port : new Worker(script);
  port.onmessage = ({ data }) => announce(data);
  addEventListener("pagehide", () => port.postMessage("leaving"));
  addEventListener("pageshow", () => port.postMessage("back"));
}
