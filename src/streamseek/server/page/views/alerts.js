// Alerts, newest first. New ones wait while the user is at the list, so that nothing moves under a finger.

import { toast, useQuickAction } from "../core/actions.js";
import { asked, dialogLink, link, narrow, viewLink } from "../core/address.js";
import { apiUrl, send } from "../core/api.js";
import { classes, html, useEffect, useKeys, useLayoutEffect, useRedraw, useRef } from "../core/html.js";
import { useReply } from "../core/replies.js";
import { useServer } from "../core/server.js";
import { markSeen } from "../core/unseen.js";
import { hasScore, useWatches } from "../core/watching.js";
import { dotted, percent, plural, reach } from "../core/words.js";
import { Filter, NameFilter } from "../parts/controls.js";
import { AlertFacts, askedFilters, pictureOf, titleOf, useAlertActions } from "./alert-parts.js";

const ALERTS_A_PAGE = 24;
const POLLING = { every: 2000, topics: ["alerts", "edits"] };
const VERDICTS = [["", "Any"], ["none", "Not judged"], ["right", "Right"], ["wrong", "Wrong"]];

function AlertCard({ alert, isFresh }) {
  const { isOwner } = useServer();
  const [buttons, onKeyDown] = useAlertActions(alert);
  const isOpen = isFresh && alert.ended_at === null;
  const badge = dotted(isOpen && "Now", alert.has_clip && "▶ Clip");
  return html`
    <li class=${classes({ tile: true, match: isOpen, miss: alert.dismissed })} onKeyDown=${onKeyDown}>
      <a href=${dialogLink("alert", alert.id)}>
        <span class="screen">
          ${alert.has_picture ? html`<img src=${pictureOf(alert)} alt="" loading="lazy" />` : html`<span class="notice">No picture</span>`}
        </span>
        ${badge && html`<span class="badge">${badge}</span>`}
        <span class="caption">
          <span class="name cut">${titleOf(alert)}<span class="spoken"> on ${alert.stream}</span></span>
          ${hasScore(alert.kind) && html`<span class="score">${percent(alert.score)}</span>`}
        </span>
      </a>
      <${AlertFacts} alert=${alert} />
      ${isOwner && html`<p class="buttons">${buttons}</p>`}
    </li>`;
}

function Filters() {
  const { streams } = useServer();
  const day = (label, name) => html`
    <label>${label}
      <input type="date" value=${asked[name]} onChange=${({ target }) => !target.value.startsWith("0") && narrow({ [name]: target.value })} />
    </label>`;
  return html`
    <div class="filters">
      <${NameFilter} label="Watch" name="watch" items=${useWatches().last?.watches} />
      <${NameFilter} label="Stream" name="stream" items=${streams} />
      <${Filter} label="Verdict" name="verdict" options=${VERDICTS} />
      <${Filter} label="Dismissed" name="dismissed" options=${[["", "Hidden"], ["1", "Shown"]]} />
      ${day("From", "from")}${day("To", "to")}
    </div>`;
}

/** They reach up to the newest that is listed, and so spare any that arrive meanwhile. */
function BulkActions({ newest }) {
  const chosen = { ...askedFilters(), before: newest + 1 };
  const dismiss = useQuickAction(async () => {
    if (!confirm("Dismiss all the alerts that fit these filters, from this page on?")) return;
    toast(`Dismissed ${plural((await send("PATCH", "alerts", { dismissed: true }, chosen)).count, "alert")}.`);
  });
  const remove = useQuickAction(async () => {
    if (!confirm("Delete all the alerts that fit these filters from this page on, dismissed ones too, with their clips? This cannot be undone.")) return;
    toast(`Deleted ${plural((await send("DELETE", "alerts", undefined, chosen)).count, "alert")}.`);
  });
  return html`<button class="chip" onClick=${dismiss}>Dismiss all…</button><button class="chip" onClick=${remove}>Delete all…</button>`;
}

/** J and K move from card to card. When the card in focus goes, the next one takes the focus. */
function useCardFocus(feed) {
  const cards = () => [...(feed.current?.children ?? [])];
  const placeInFocus = () => cards().findIndex((card) => card.contains(document.activeElement));
  const focus = (place) => cards().at(Math.min(place, cards().length - 1))?.querySelector("a").focus();
  useKeys(asked.open ? {} : { j: () => focus(placeInFocus() + 1), k: () => focus(Math.max(placeInFocus() - 1, 0)) });
  const place = placeInFocus();
  useLayoutEffect(() => void (place >= 0 && document.activeElement === document.body && focus(place)));
}

/** The newest page, held still while it `isInUse`. Gives its `alerts`, how many are `waiting`, and `release`. */
function useHeldPage(query, isInUse) {
  const newest = useReply("alerts", { ...query, limit: ALERTS_A_PAGE }, POLLING);
  const shown = useRef(); // the page as it was last drawn
  const [, redraw] = useRedraw();
  const top = isInUse ? shown.current?.top : undefined;
  const waiting = newest.last?.alerts.filter(({ number }) => number > top).length ?? 0;
  const held = useReply(waiting > 0 && "alerts", { ...query, before: top + 1, limit: ALERTS_A_PAGE }, POLLING);
  const page = waiting ? (held.last ?? shown.current) : newest.last;
  shown.current = page?.alerts.length ? { ...page, top: top ?? page.alerts[0].number } : undefined;
  function release() {
    shown.current = undefined;
    redraw();
    scrollTo(0, 0);
  }
  return { ...newest, alerts: page?.alerts ?? [], hasOlder: Boolean(page?.next), waiting, release };
}

function Feed({ query }) {
  const { isOwner, status } = useServer();
  const feed = useRef();
  const isInUse = scrollY > 0 || asked.open || feed.current?.matches(":hover, :focus-within") || matchMedia("(hover: none)").matches;
  const { alerts, hasOlder, waiting, release, reply, error } = useHeldPage(query, isInUse);
  const isNarrowed = Object.values(askedFilters()).some(Boolean) || asked.before;
  const seen = !isNarrowed && alerts[0]?.number;
  useEffect(() => void (seen && markSeen(seen)), [seen]);
  useCardFocus(feed);

  const empty = isNarrowed
    ? html`<h2>No alerts fit</h2><a class="button" href=${viewLink("alerts")}>Show all alerts</a>`
    : html`
        <h2>No alerts</h2>
        <p>When a watch fires, its alert arrives here with a picture and a clip.</p>
        <a class="button" href=${viewLink("watches")}>See the watches</a>`;
  return html`
    <div id="new-alerts" role="status">
      ${waiting > 0 && html`
        <button class="primary" onClick=${release}>Show ${waiting === ALERTS_A_PAGE ? "the new alerts" : plural(waiting, "new alert")}</button>`}
    </div>
    <div class="row toolbar">
      <p class="error" role="status">${error}</p>
      ${alerts.length > 0 && html`
        <p class="buttons">
          ${isOwner && html`
            <span class="quiet for-keyboards">J and K move, R is right, W is wrong, D dismisses.</span>
            <${BulkActions} newest=${alerts[0].number} />`}
          <a class="chip" href=${apiUrl("alerts.csv", { ...askedFilters(), include_dismissed: asked.dismissed })} download>CSV</a>
        </p>`}
    </div>
    ${reply && !alerts.length && html`<div class="empty">${empty}</div>`}
    <ul id="feed" class="tiles" ref=${feed}>
      ${alerts.map((alert) => html`<${AlertCard} key=${alert.id} alert=${alert} isFresh=${Boolean(reply)} />`)}
    </ul>
    <p class="pager">
      ${asked.before && html`<a class="button" href=${link({ before: "" })}>Newest</a>`}
      ${hasOlder && html`<a class="button" href=${link({ before: alerts.at(-1).number })}>Older</a>`}
    </p>
    <p id="reach" class="quiet">${reach(status, { alerts: "Alerts go", alert_pictures: "their pictures", clips: "their clips" })}</p>`;
}

export function Alerts() {
  const query = { ...askedFilters(), include_dismissed: asked.dismissed, before: asked.before };
  return html`<${Filters} /><${Feed} key=${JSON.stringify(query)} query=${query} />`;
}
