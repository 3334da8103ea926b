// What the list of alerts and the viewer of one share.

import { useQuickAction } from "../core/actions.js";
import { asked } from "../core/address.js";
import { apiUrl, send } from "../core/api.js";
import { html } from "../core/html.js";
import { joined } from "../core/says.js";
import { KINDS, hasWords } from "../core/watching.js";
import { clock, dotted, duration } from "../core/words.js";
import { VerdictButtons } from "../parts/controls.js";
import { Quote } from "../parts/quote.js";

const DELIVERIES = { sent: "delivered", waiting: "not delivered yet", dropped: "not delivered" };

export function askedFilters() {
  const dateOf = (day, time) => new Date(`${day}T${time}`) / 1000 || undefined;
  const { watch, stream, verdict } = asked;
  return { watch, stream, verdict, since: dateOf(asked.from, "00:00"), until: dateOf(asked.to, "23:59:59.999") };
}

/** A higher score brings a better picture. The server draws the box on it. */
export const pictureOf = (alert) => apiUrl(`alerts/${alert.id}/picture`, { _: alert.score });

/** What happened, by the words that the watch had at the time. */
export function titleOf({ kind, matched, query, says, watch }) {
  if (!hasWords(kind)) return KINDS[kind];
  const what = joined(matched ?? query, says) || watch;
  return kind === "appears" ? what : `${what} ${KINDS[kind]}`;
}

export function AlertFacts({ alert }) {
  const { stream, zone, started_at: start, ended_at: end, watch, delivery } = alert;
  return html`
    <p class="details quiet">
      ${dotted(stream, zone, clock(start), end !== null && duration(end - start), watch !== titleOf(alert) && `watch: ${watch}`)}
      ${delivery && html` · <span class=${delivery === "sent" ? "" : "caution"}>${DELIVERIES[delivery]}</span>`}
    </p>
    <${Quote} of=${alert} />`;
}

/** Gives the buttons, and a `keydown` handler that presses them. */
export function useAlertActions(alert) {
  const path = `alerts/${alert?.id}`;
  const judge = useQuickAction((verdict) => send(verdict ? "POST" : "DELETE", `${path}/verdict`, verdict ? { right: verdict === "right" } : undefined));
  const dismiss = useQuickAction(() => send("PATCH", path, { dismissed: !alert.dismissed }));
  const buttons = alert && html`
    <${VerdictButtons} verdict=${alert.verdict} onJudge=${judge} keys />
    <button class="chip" aria-keyshortcuts="D" onClick=${dismiss}>${alert.dismissed ? "Restore" : "Dismiss"}</button>`;
  function onKeyDown({ key, ctrlKey, metaKey, altKey, repeat, currentTarget }) {
    const button = /^[a-z]$/i.test(key) && currentTarget.querySelector(`[aria-keyshortcuts="${key.toUpperCase()}"]`);
    if (button && !ctrlKey && !metaKey && !altKey && !repeat) button.click();
  }
  return [buttons, onKeyDown];
}
