// One alert, with its clip.

import { useQuickAction } from "../core/actions.js";
import { asked, closeDialog, dialogLink, viewLink } from "../core/address.js";
import { apiUrl, named, readBlob, send } from "../core/api.js";
import { html, useObjectUrl, useState } from "../core/html.js";
import { useReply } from "../core/replies.js";
import { joined } from "../core/says.js";
import { useServer } from "../core/server.js";
import { Dialog } from "../parts/dialog.js";
import { AlertFacts, askedFilters, pictureOf, titleOf, useAlertActions } from "./alert-parts.js";

const LEAD_SECONDS = 1; // more could open on the visitor before
const GROWING_SECONDS = 15; // after its alert has ended
const REWOUND_SECONDS = 300;

const Picture = ({ alert }) =>
  alert.has_picture ? html`<img src=${pictureOf(alert)} alt=${titleOf(alert)} />` : html`<p class="quiet">No picture is kept.</p>`;

function Clip({ alert }) {
  const path = `alerts/${alert.id}/clip`;
  const [hasFailed, setFailed] = useState(false);
  // A browser asks for a video in ranges, which would be of different files while the clip still grows.
  const [isGrowing] = useState(alert.ended_at === null || Date.now() / 1000 < alert.ended_at + GROWING_SECONDS);
  const whole = useReply(isGrowing && path, {}, { read: readBlob });
  const copy = useObjectUrl(whole.last);
  // The file starts at a keyframe, which can lie long before the alert.
  const skipToStart = ({ target }) => (target.currentTime = Math.max((alert.clip_offset_seconds ?? 0) - LEAD_SECONDS, 0));
  if (hasFailed || whole.error) {
    return html`<${Picture} alert=${alert} /><p class="quiet">${whole.error ?? "This browser could not play the clip. Download it for another player."}</p>`;
  }
  return html`<video src=${isGrowing ? copy : apiUrl(path)} controls autoplay muted playsinline onLoadedMetadata=${skipToStart} onError=${() => setFailed(true)} />`;
}

function rewindLink({ stream, query, says, started_at: start }) {
  const until = Math.round(start + REWOUND_SECONDS / 2);
  return viewLink("rewind", { q: joined(query, says), example: "", exclude: [], tag: [], stream, since: REWOUND_SECONDS, until });
}

export function AlertViewer() {
  const { isOwner } = useServer();
  const [isDeleted, setDeleted] = useState(false);
  const path = named("alerts", asked.item);
  const { last: alert, error } = useReply(!isDeleted && path, {}, { every: 2000, topics: ["edits"] });
  const [buttons, onKeyDown] = useAlertActions(alert);
  const older = useReply(alert && "alerts", { ...askedFilters(), include_dismissed: asked.dismissed, before: alert?.number, limit: 1 });
  const next = older.last?.alerts[0];
  const remove = useQuickAction(async () => {
    if (!confirm("Delete this alert, with its picture and clip?")) return;
    setDeleted(true);
    await send("DELETE", path).finally(closeDialog);
  });
  return html`
    <${Dialog} class="viewer" title=${alert ? titleOf(alert) : "Alert"} onKeyDown=${onKeyDown}>
      <p class="error" role="alert">${error}</p>
      ${alert && html`
        <${alert.has_clip ? Clip : Picture} alert=${alert} />
        <${AlertFacts} alert=${alert} />
        <p class="buttons">
          ${isOwner && buttons}
          ${next && html`<a class="chip" data-replace href=${dialogLink("alert", next.id)} aria-keyshortcuts="J">Next</a>`}
          <a class="chip" href=${rewindLink(alert)}>See in Rewind</a>
          ${alert.has_clip && html`<a class="chip" href=${apiUrl(`${path}/clip`)} download="${alert.id}.mp4">Download the clip</a>`}
          ${isOwner && html`<button class="chip" onClick=${remove}>Delete…</button>`}
        </p>`}
    <//>`;
}
