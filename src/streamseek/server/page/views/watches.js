// The watches: what each looks for, how it is doing, and the quick ways to tune it.

import { toast, useAction, useQuickAction } from "../core/actions.js";
import { asked, dialogLink, go, viewLink } from "../core/address.js";
import { apiUrl, edit, named, send } from "../core/api.js";
import { classes, html, useEffect, useRef, useState } from "../core/html.js";
import { saysInQuotes } from "../core/says.js";
import { useServer } from "../core/server.js";
import { KINDS, hasScore, hasWords, usePreview, useWatches } from "../core/watching.js";
import { dotted, quoted, some } from "../core/words.js";
import { FindBox, isFound, paged } from "../parts/controls.js";

const WATCHES_A_PAGE = 24;
const SETTLING_MILLISECONDS = 300;

function ruleOf(watch) {
  const shown = [watch.query && quoted(watch.query), watch.has_image && "something like the example"].filter(Boolean).join(" and ");
  const said = watch.says && `a mention of ${saysInQuotes(watch.says)}`;
  const what = [shown, said].filter(Boolean).join(" with ");
  return dotted(
    `When ${what} ${KINDS[watch.kind]}`,
    watch.exclude.map((words) => `not ${words}`),
    some(watch.streams),
    watch.tags.map((tag) => `#${tag}`),
    watch.zones.map((zone) => `zone ${quoted(zone)}`),
    watch.hours && `${watch.hours} (${watch.time_zone ?? "the server’s time"})`,
  );
}

const Preview = ({ watch }) => html`<p class="quiet" role="status">${usePreview(watch, watch.name)}</p>`;

/** The slider shows the user's hand until the server lists that value. */
function Sensitivity({ watch }) {
  const [wanted, setWanted] = useState();
  const [saved, timer] = [useRef(), useRef()];
  if (wanted === undefined) saved.current = watch;
  useEffect(() => void (wanted === watch.sensitivity && wanted === saved.current.sensitivity && setWanted()), [wanted, watch]);

  async function save(sensitivity) {
    try {
      saved.current = await edit("watches", saved.current, { sensitivity });
      if (asked.view === "watches") go({ watch: watch.name }, { replace: true });
    } catch (error) {
      toast(error.message);
      setWanted();
    }
  }

  function slide({ target: { valueAsNumber } }) {
    setWanted(valueAsNumber);
    clearTimeout(timer.current);
    timer.current = setTimeout(save, SETTLING_MILLISECONDS, valueAsNumber);
  }

  return html`
    <p class="tuning quiet">
      Fewer alerts
      <input type="range" min="0" max="1" step="0.05" aria-label="Sensitivity of ${watch.name}" value=${wanted ?? watch.sensitivity} onInput=${slide} />
      More
    </p>`;
}

function Receivers({ watch, isOwner }) {
  const [answers, setAnswers] = useState();
  const receivers = [watch.webhook, ...watch.notify].filter(Boolean);
  useEffect(() => setAnswers(), [receivers.join()]);
  const testing = useAction(async () => {
    setAnswers();
    setAnswers((await send("POST", `${named("watches", watch.name)}/test`)).receivers);
  }, toast);
  if (!receivers.length) return null;
  return html`
    <div class="row">
      <p class="quiet">Tells ${receivers.join(", ")}</p>
      ${isOwner && html`<button class="chip" onClick=${testing.run}>${testing.isBusy ? "Testing…" : "Send a test"}</button>`}
    </div>
    <ul aria-live="polite">
      ${answers?.map(({ receiver, ok, error }) => html`<li class=${ok ? "good" : "error"}>${receiver}: ${ok ? "the test was delivered." : error}</li>`)}
    </ul>`;
}

function WatchCard({ watch, isFresh }) {
  const { isOwner } = useServer();
  const { name } = watch;
  const pause = useQuickAction(() => edit("watches", watch, { paused: !watch.paused }));
  const remove = useQuickAction(() => {
    const comesBack = watch.given ? " It is in the configuration, and comes back at the next start unless you remove it there." : "";
    return confirm(`Remove the watch ${quoted(name)}? Its alerts stay, and what it has learnt goes.${comesBack}`) && send("DELETE", named("watches", name));
  });
  const state = watch.paused ? "Paused" : isFresh && watch.open_alerts > 0 && "Alerting now";
  return html`
    <li class=${classes({ card: true, stack: true, chosen: asked.watch === name })} aria-label=${name}>
      <div class="row">
        ${watch.has_image && html`<img class="example" src=${apiUrl(`${named("watches", name)}/picture`)} alt="Its example" />`}
        <h2 class="name">${name}</h2>
        ${state && html`<span class=${classes({ state: true, live: !watch.paused })}>${state}</span>`}
      </div>
      <p class="quiet">${ruleOf(watch)}</p>
      <p class="caution">${watch.warnings.join(" ")}</p>
      <p class="error">${watch.error}</p>
      <${Receivers} watch=${watch} isOwner=${isOwner} />
      ${isOwner && hasScore(watch.kind) && html`<${Sensitivity} watch=${watch} />`}
      ${asked.watch === name && html`<${Preview} watch=${watch} />`}
      <p class="buttons">
        <a class="chip" href=${viewLink("alerts", { watch: name })}>Its alerts</a>
        ${hasWords(watch.kind) && html`<a class="chip" href=${dialogLink("lessons", name)}>Learnt (${watch.verdicts})</a>`}
        ${isOwner && html`
          <a class="chip" href=${dialogLink("watch", name)}>Edit</a>
          <button class="chip" onClick=${pause}>${watch.paused ? "Resume" : "Pause"}</button>
          <button class="chip" onClick=${remove}>Remove…</button>`}
      </p>
    </li>`;
}

export function Watches() {
  const { isOwner } = useServer();
  const { reply, last, error } = useWatches();
  const found = last?.watches.filter((watch) => isFound(watch.name, watch.query, watch.says, watch.error)).reverse() ?? [];
  const [shown, pager] = paged(found, WATCHES_A_PAGE);
  return html`
    <div class="filters">
      <${FindBox} placeholder="A name, or words" />
      ${isOwner && html`<a class="button primary" href=${dialogLink("watch")}>New watch…</a>`}
    </div>
    <p class="error" role="status">${error}</p>
    ${last && !found.length && html`
      <div class="empty">
        <h2>${asked.find ? "No watch fits" : "No watches yet"}</h2>
        <p>A watch raises an alert whenever a stream shows something. Search for it and press “Alert me”.</p>
      </div>`}
    <ul id="watch-list">${shown.map((watch) => html`<${WatchCard} key=${watch.name} watch=${watch} isFresh=${Boolean(reply)} />`)}</ul>
    ${pager}`;
}
