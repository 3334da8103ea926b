// Adding one stream or a list of them, with a lasting report of what was left out.

import { useAction } from "../core/actions.js";
import { asked, viewLink, visit } from "../core/address.js";
import { send } from "../core/api.js";
import { html, useState } from "../core/html.js";
import { plural, quoted, some } from "../core/words.js";
import { FileButton } from "../parts/controls.js";

let handedOver;

/** The server names a stream that comes in a list, so one without a name goes as a list of one. */
async function addOne({ url, name }) {
  if (name.trim()) return { streams: [await send("POST", "streams", { name, url })], refused: {}, present: [] };
  const outcome = await send("POST", "lists", new Blob([url])).catch((error) => ({ refused: { line: error.message } }));
  const [refusal] = Object.values(outcome.refused);
  if (refusal) throw new Error(refusal.replace("The list, line 1: ", ""));
  return outcome;
}

function Report({ streams, refused, present }) {
  const refusals = Object.entries(refused);
  return html`
    <p class=${streams.length ? "good" : ""}>
      ${streams.length === 1 ? `Added ${quoted(streams[0].name)}.` : `Added ${plural(streams.length, "stream")}.`}
      ${present.length > 0 && ` Already here: ${some(present.map(quoted))}.`}
    </p>
    ${refusals.length > 0 && html`
      <p class="error">${plural(refusals.length, "entry was", "entries were")} refused:</p>
      <ul id="refusals" class="quiet" tabindex="0" aria-label="Refused entries">
        ${refusals.map(([entry, cause]) => html`<li><strong>${entry}:</strong> ${cause}</li>`)}
      </ul>`}`;
}

export function AddStreams() {
  const [outcome, setOutcome] = useState(handedOver);
  handedOver = undefined;
  const adding = useAction(async (given) => {
    const form = given instanceof File ? undefined : given.target;
    setOutcome();
    const latest = await (form ? addOne(Object.fromEntries(new FormData(form))) : send("POST", "lists", given));
    form?.reset();
    setOutcome(latest);
    // The welcome that holds this form goes with the first stream, and would take the refusals with it.
    if (asked.view !== "streams" && Object.keys(latest.refused).length) {
      handedOver = latest;
      visit(viewLink("streams"));
    }
  });
  return html`
    <form id="new-stream" class="card" aria-label="Add streams" onSubmit=${adding.run}>
      <label>Address <input name="url" required placeholder="rtsp://user:password@camera.local/stream" autocomplete="off" autocapitalize="off" spellcheck=${false} /></label>
      <label>Name (optional) <input name="name" maxlength="100" autocomplete="off" /></label>
      <button class="primary" aria-disabled=${adding.isBusy}>Add stream</button>
      <${FileButton} id="list" accept=".m3u,.m3u8,.txt" onFile=${adding.run}>Add an M3U list…<//>
      <p class="quiet">RTSP, RTMP, HLS, MJPEG and MPEG-TS addresses work, and files in the folder that the server was given as <code>--media-dir</code>. Passwords stay on the server.</p>
      <div role="status">${adding.error && html`<p class="error">${adding.error}</p>`}${outcome && html`<${Report} ...${outcome} />`}</div>
    </form>`;
}
