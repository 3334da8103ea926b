// The streams: how each is doing, and finding, editing and removing them.

import { useAction } from "../core/actions.js";
import { asked, dialogLink, viewLink } from "../core/address.js";
import { named, send } from "../core/api.js";
import { classes, html, useEffect, useState } from "../core/html.js";
import { isLive, useServer } from "../core/server.js";
import { lossToWatches, useWatches } from "../core/watching.js";
import { dotted, duration, plural, quoted, some } from "../core/words.js";
import { Filter, FindBox, isFound, paged, toggled } from "../parts/controls.js";
import { Dialog } from "../parts/dialog.js";
import { TEXT_SOURCES } from "../parts/quote.js";
import { LiveScreen } from "../parts/screen.js";
import { AddStreams } from "./add-streams.js";

const STREAMS_A_PAGE = 40;
const byName = new Intl.Collator([], { numeric: true }).compare;
const isWell = (stream) => isLive(stream) && !stream.condition;
const STATES = new Map([["well", isWell], ["trouble", (stream) => !isWell(stream)], ["recorded", (stream) => stream.record]]);
const STATE_CHOICES = [["", "All"], ["well", "Live"], ["trouble", "Down or in trouble"], ["recorded", "Recorded"]];
const SORT_CHOICES = [["", "Newest first"], ["name", "By name"], ["trouble", "Trouble first"]];

function listed(streams) {
  const fits = STATES.get(asked.state) ?? (() => true);
  const found = streams.filter((stream) => fits(stream) && isFound(stream.name, stream.url, stream.tags.map((tag) => `#${tag}`))).reverse();
  if (!asked.sort) return found;
  return found.sort((a, b) => (asked.sort === "trouble" && isWell(a) - isWell(b)) || byName(a.name, b.name));
}

function StreamRow({ stream, isChosen, onChoose, onRemove }) {
  const { isOwner, trouble } = useServer();
  const { name, state, condition, age_seconds: age } = stream;
  const zones = Object.keys(stream.zones).map((zone) => `zone ${quoted(zone)}`);
  return html`
    <li class="card stream" aria-label=${name}>
      ${isOwner && html`<input type="checkbox" aria-label="Select ${name}" checked=${isChosen} onChange=${onChoose} />`}
      <a href=${viewLink("follow", { pin: name })} aria-label="Play ${name}"><${LiveScreen} stream=${name} isTerse /></a>
      <div>
        <h2 class="name">${name}</h2>
        <p class=${classes({ state: true, live: !trouble && isWell(stream) })}>
          ${trouble ? "unknown" : dotted(state, condition, stream.sound_state === "silent" && "silent", age !== null && `looked at ${duration(age)} ago`)}
        </p>
        <p class="quiet">${dotted(stream.record && "recorded", stream.text_from.filter((source) => source !== "captions").map((source) => TEXT_SOURCES[source].toLowerCase()), stream.given && "given at start-up", some(stream.tags.map((tag) => `#${tag}`), 6), zones)}</p>
        <p class="quiet">${stream.url}</p>
        <p class="error">${!trouble && (stream.error ?? stream.text_problem)}</p>
      </div>
      ${isOwner && html`
        <p class="buttons">
          <a class="chip" href=${dialogLink("stream", name)}>Edit</a>
          <button class="chip" onClick=${onRemove}>Remove…</button>
        </p>`}
    </li>`;
}

function Removal({ streams, onClose }) {
  const { last } = useWatches();
  const { byName: present } = useServer();
  const given = streams.filter((stream) => stream.given).map(({ name }) => quoted(name));
  const loss = last && lossToWatches(last.watches, streams.map((stream) => [stream]));
  const removing = useAction(async ({ target }) => {
    const erase = target.erase.checked;
    for (const { name } of streams) if (present.has(name)) await send("DELETE", named("streams", name), undefined, { erase });
    onClose();
  });
  return html`
    <${Dialog} class="small" title="Remove ${some(streams.map(({ name }) => quoted(name)))}?" onClose=${onClose}>
      <form class="stack" onSubmit=${removing.run}>
        ${loss && html`<p class="warning">${loss}</p>`}
        ${given.length > 0 && html`
          <p class="warning">${some(given)} will be back at the next start, unless you also edit the command or the configuration that starts the server.</p>`}
        <label class="inline"><input type="checkbox" name="erase" /> Also erase the history, alerts and recordings, for good</label>
        <p class="error" role="alert">${removing.error}</p>
        <div class="row">
          <button type="button" onClick=${onClose}>Cancel</button>
          <button class="primary" disabled=${!last}>${removing.isBusy ? "Removing…" : `Remove ${plural(streams.length, "stream")}`}</button>
        </div>
      </form>
    <//>`;
}

export function Streams() {
  const { streams = [], isOwner, trouble } = useServer();
  const [chosenNames, choose] = useState([]);
  const [removed, setRemoved] = useState();
  useEffect(() => setRemoved(), [asked]);
  const found = listed(streams);
  const chosen = found.filter(({ name }) => chosenNames.includes(name));
  const [shown, pager] = paged(found, STREAMS_A_PAGE);
  const isAllChosen = chosen.length > 0 && chosen.length === found.length;
  const counts = dotted(`${found.length} of ${plural(streams.length, "stream")}`, !trouble && `${streams.filter(isLive).length} live`);
  return html`
    ${isOwner && html`<${AddStreams} />`}
    ${streams.length > 0 && html`
      <div class="filters">
        <${FindBox} placeholder="A name, #tag or address" />
        <${Filter} label="State" name="state" options=${STATE_CHOICES} />
        <${Filter} label="Order" name="sort" options=${SORT_CHOICES} />
      </div>
      <div class="row toolbar">
        ${isOwner && html`
          <label class="inline">
            <input type="checkbox" checked=${isAllChosen} onChange=${() => choose(isAllChosen ? [] : found.map(({ name }) => name))} /> Select all
          </label>`}
        ${chosen.length > 0 && html`<button class="chip" onClick=${() => setRemoved(chosen)}>Remove ${chosen.length} selected…</button>`}
        <p class="quiet">${counts}</p>
      </div>`}
    <ul id="stream-list" class="stack">
      ${shown.map((stream) => html`
        <${StreamRow} key=${stream.name} stream=${stream} isChosen=${chosenNames.includes(stream.name)}
          onChoose=${() => choose(toggled(chosenNames, stream.name))} onRemove=${() => setRemoved([stream])} />`)}
    </ul>
    ${pager}
    ${removed && html`<${Removal} streams=${removed} onClose=${() => (setRemoved(), choose([]))} />`}`;
}
