// A moment of a stream's past: its recording from there on, or else its picture.

import { toast, useQuickAction } from "../core/actions.js";
import { asked, dialogLink } from "../core/address.js";
import { apiUrl, named, send } from "../core/api.js";
import { html, useState } from "../core/html.js";
import { useReply } from "../core/replies.js";
import { useServer } from "../core/server.js";
import { useWatches } from "../core/watching.js";
import { clock, isDate, quoted } from "../core/words.js";
import { VerdictButtons } from "../parts/controls.js";
import { Dialog, Missing } from "../parts/dialog.js";
import { ExportButton } from "./stretch-actions.js";

const LEAD_SECONDS = 1;
const PLAYED_SECONDS = 60; // at a time, since some codecs are converted before anything plays

export const momentLink = (stream, date, moment, box) =>
  dialogLink("moment", stream, { at: date.toFixed(1), moment: moment ?? "", box: box?.join() ?? "" });

/** Of one unbroken stretch, so that the time in the video tells the time of day. */
function Recording({ stream, at, stretch }) {
  const [played, setPlayed] = useState(0);
  const [hasFailed, setFailed] = useState(false);
  const [since, until] = [Math.max(stretch.start, at - LEAD_SECONDS), Math.min(stretch.end, at + PLAYED_SECONDS)];
  return html`
    ${hasFailed
      ? html`<p class="error" role="alert">This recording could not be played here. Export it for another player.</p>`
      : html`<video src=${apiUrl("recording", { stream, since, until })} controls autoplay muted playsinline
          onTimeUpdate=${({ target }) => setPlayed(target.currentTime)} onError=${() => setFailed(true)} />`}
    <p class="buttons">
      <span>${clock(since + played)}</span>
      ${stretch.start < since - 1 && html`<a class="chip" data-replace href=${momentLink(stream, Math.max(stretch.start, at - PLAYED_SECONDS))}>Earlier</a>`}
      ${stretch.end > until + 1 && html`<a class="chip" data-replace href=${momentLink(stream, until)}>Later</a>`}
      <${ExportButton} stream=${stream} since=${since} until=${until} />
    </p>`;
}

function Still({ stream }) {
  const { isOwner, byName } = useServer();
  const [isMissing, setMissing] = useState(!asked.moment);
  const couldRecord = isOwner && byName.get(stream)?.record === false;
  return html`
    ${!isMissing && html`
      <img class="still" src=${apiUrl(`${named("moments", asked.moment)}/picture`, { box: asked.box })} alt="What ${stream} showed" onError=${() => setMissing(true)} />`}
    <p class="quiet">
      ${isMissing ? "There is no recording and no picture of this time. " : "There is no recording of this time, only a small picture of the scene. "}
      ${couldRecord && html`<a data-replace href=${dialogLink("stream", stream)}>Record this stream from now on</a>`}
    </p>`;
}

/** Where a watch has the words that are being searched for, a moment can teach it. */
function Teaching({ moment }) {
  const watch = useWatches().last?.watches.find(({ query, kind }) => kind !== "disappears" && query?.toLowerCase() === asked.q.trim().toLowerCase());
  const { last } = useReply(watch && "verdicts", { watch: watch?.name }, { topics: ["edits"] });
  const given = last?.verdicts.find((verdict) => verdict.moment === moment);
  const judge = useQuickAction(async (verdict) => {
    if (!verdict) return send("DELETE", named("verdicts", given.id));
    await send("POST", "verdicts", { watch: watch.name, moment, right: verdict === "right" });
    toast(`The watch ${quoted(watch.name)} has learnt from that.`);
  });
  return watch && html`
    <p class="buttons">
      <span class="quiet">For the watch ${quoted(watch.name)}, the scene at ${clock(Number(asked.at))} is</span>
      <${VerdictButtons} verdict=${given && (given.right ? "right" : "wrong")} onJudge=${judge} />
    </p>`;
}

export function MomentViewer() {
  const { isOwner } = useServer();
  const [stream, at] = [asked.item, Number(asked.at)];
  const { last, error } = useReply(isDate(at) && "recordings", { stream, since: at - 2 * PLAYED_SECONDS, until: at + 2 * PLAYED_SECONDS });
  if (!isDate(at)) return html`<${Missing} title=${stream} reason="The address names no time." />`;
  const stretch = last?.recordings.find(({ start, end }) => start - 2 <= at && at < end);
  return html`
    <${Dialog} class="viewer" title="${stream}, ${clock(at)}">
      ${!last && html`<p class="quiet" role="status">${error ?? "Loading…"}</p>`}
      ${last && (stretch ? html`<${Recording} key=${at} stream=${stream} at=${at} stretch=${stretch} />` : html`<${Still} key=${at} stream=${stream} />`)}
      ${isOwner && asked.moment && html`<${Teaching} moment=${Number(asked.moment)} />`}
    <//>`;
}
