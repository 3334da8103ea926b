// What can be done with a stretch of a stream's past: export, enlarge or erase it.

import { toast, useAction } from "../core/actions.js";
import { asked, go, link } from "../core/address.js";
import { apiUrl, request, send } from "../core/api.js";
import { html } from "../core/html.js";
import { useReply } from "../core/replies.js";
import { useServer } from "../core/server.js";
import { clock, duration, isDate, localDate, plural, quoted } from "../core/words.js";

const CONVERSION_SECONDS = 3600;
const UNPICKED = { on: "", stretch: "" };

export function askedStretch() {
  const [since, until] = asked.stretch.split("-").map(Number);
  return isDate(since) && isDate(until) && since <= until ? [since, Math.max(until, since + 1)] : undefined;
}

/** The server is asked first, since a browser would tell of a refused download only that it failed. */
export function ExportButton({ stream, since, until }) {
  const exporting = useAction(async () => {
    const href = apiUrl("recording", { stream, since, until });
    await request(href, { seconds: CONVERSION_SECONDS, read: (response) => response.body.cancel() });
    Object.assign(document.createElement("a"), { href, download: `${stream} ${localDate(since).replace(":", ".")}.mp4` }).click();
  }, toast);
  return html`<button class="chip primary" aria-disabled=${exporting.isBusy} onClick=${exporting.run}>${exporting.isBusy ? "Preparing…" : "Export MP4"}</button>`;
}

export function StretchActions({ stream }) {
  const { isOwner } = useServer();
  const [since, until] = askedStretch() ?? [];
  const { last } = useReply(since && "recordings", { stream, since, until }, { every: 5000 });
  const erasing = useAction(async () => {
    if (!confirm(`Erase the history, alerts and recordings of ${quoted(stream)} from ${clock(since)} to ${clock(until)}? This cannot be undone.`)) return;
    const erased = await send("DELETE", "past", undefined, { stream, since, until });
    toast(`Erased ${plural(erased.moments, "moment")}, ${plural(erased.alerts, "alert")} and ${Math.round(erased.recorded_seconds)} s of video.`);
    go(UNPICKED, { replace: true });
  }, toast);
  if (!since) return null;
  const recorded = last?.recordings.reduce((sum, { start, end }) => sum + Math.min(end, until) - Math.max(start, since), 0);
  const lack = recorded < until - since - 2 && (recorded ? `, of which ${duration(recorded)} recorded` : ", not recorded");
  return html`
    <div class="buttons">
      <span role="status">${clock(since)} to ${clock(until)} <span class="quiet">(${duration(until - since)}${lack})</span></span>
      ${recorded > 0 && html`<${ExportButton} stream=${stream} since=${since} until=${until} />`}
      <a class="chip" href=${link({ since: until - since, until, ...UNPICKED })}>Zoom in</a>
      ${isOwner && html`<button class="chip" onClick=${erasing.run}>Erase…</button>`}
      <a class="chip" data-replace href=${link(UNPICKED)}>Clear</a>
    </div>`;
}
