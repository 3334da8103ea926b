// One large player that switches by itself.

import { asked, link } from "../core/address.js";
import { newKey, readBlob } from "../core/api.js";
import { html, useEffect, useMemo, useObjectUrl, useState } from "../core/html.js";
import { criteria, hasQuery, subject, useAnswer, verb } from "../core/question.js";
import { inOrder, useRanking } from "../core/ranking.js";
import { useReply } from "../core/replies.js";
import { isLive, taggedStreams, troubleOf, useServer, whyNothingIsLive } from "../core/server.js";
import { clock, dotted, percent } from "../core/words.js";
import { Filter } from "../parts/controls.js";
import { Player } from "../parts/player.js";
import { Quote } from "../parts/quote.js";
import { Reading, Suggestions } from "../parts/reading.js";
import { LikeThis, Tiles } from "../parts/tiles.js";
import { ShareLink } from "./account.js";

const RUNNERS_UP = 4;
const RANKED = 50;
const KEPT_SWITCHES = 12;
const SENSITIVITIES = [
  ["0.3", "only sure matches"],
  ["0.5", "matches"],
  ["0.7", "near matches too"],
  ["1", "the best stream, always"],
];

/** The server's choice for this question, as a `useReply`. */
function useFollowing() {
  const { sensitivity } = asked;
  const key = useMemo(newKey, [JSON.stringify(criteria()), sensitivity]);
  return useAnswer(hasQuery() && !asked.pin && "page/following", { sensitivity, key }, { every: 1000, topics: ["switches"] });
}

function Nothing({ following }) {
  const obstacle = whyNothingIsLive(useServer()) ?? following.error;
  let words = [`Nothing ${verb("shows", "says")} this right now`, `Playback starts as soon as a stream ${verb("shows", "says")} ${subject()}.`];
  if (!following.reply) words = [`Looking for ${subject()}…`];
  if (!hasQuery()) words = ["What do you want to watch?", "Type it above. The player stays on a stream that shows it, and switches by itself."];
  if (obstacle) words = [obstacle];
  return html`<div class="screen"><div class="notice" role="status"><h2>${words[0]}</h2><p>${words[1]}</p></div></div>`;
}

function Switch({ stream, at }) {
  const { streams, byName } = useServer();
  const [isWorthAsking] = useState(!streams || byName.get(stream)?.state === "live");
  const { last } = useReply(isWorthAsking && "picture", { stream, size: 160 }, { read: readBlob, delay: 400 });
  const url = useObjectUrl(last);
  return html`
    <li>
      <span class="screen">${url && html`<img src=${url} alt="" />`}</span>
      <p class="cut">${stream}</p>
      <p class="quiet">${clock(at)}</p>
    </li>`;
}

function Switches({ stream }) {
  const [switches, setSwitches] = useState([]);
  useEffect(() => {
    if (stream && stream !== switches[0]?.stream) setSwitches([{ stream, at: Date.now() / 1000 }, ...switches].slice(0, KEPT_SWITCHES));
  }, [stream]);
  return html`
    <section id="switches" class="stack">
      <h2>Switches</h2>
      <ol>${switches.map((each) => html`<${Switch} key=${each.at} ...${each} />`)}</ol>
    </section>`;
}

export function Follow() {
  const server = useServer();
  const following = useFollowing();
  const ranking = useRanking(RANKED);
  const [wantsSound, setWantsSound] = useState(false); // a browser plays sound only after a click
  const stream = asked.pin || following.reply?.stream;
  const trouble = stream && troubleOf(server, stream);
  const result = trouble ? undefined : ranking.results.get(stream);
  const others = inOrder(taggedStreams(server), ranking.order).filter((each) => each.name !== stream && (isLive(each) || !hasQuery()));
  const state = trouble ? "not live" : dotted(server.byName.get(stream)?.condition, !asked.pin && `following ${subject()}`);
  return html`
    <div id="stage">
      <div id="player">
        ${stream ? html`<${Player} key=${stream} stream=${stream} box=${result?.match && result.box} sound=${wantsSound} />` : html`<${Nothing} following=${following} />`}
      </div>
      <div class="summary">
        <p id="now-showing">
          <span role="status">${stream && html`<strong>${stream}</strong> ${state}`}</span>
          ${result && html`<span class=${result.match ? "score found" : "score"}>${result.match ? "Match" : "No match"}, ${percent(result.score)}</span>`}
          ${(wantsSound || server.streams?.some((each) => each.sound_state)) && html`
            <button class="chip" aria-pressed=${wantsSound} onClick=${() => setWantsSound(!wantsSound)}>Sound</button>`}
          ${wantsSound && stream && !trouble && !server.byName.get(stream)?.sound_state && html`<span class="quiet">This stream has no sound.</span>`}
          ${asked.pin && hasQuery() && html`<a class="chip" href=${link({ pin: "" })}>Follow the search instead</a>`}
          ${stream && !trouble && !asked.display && html`<${LikeThis} stream=${stream} />`}
        </p>
        <${ShareLink} />
        <${Quote} of=${result} />
        ${hasQuery() ? html`<${Reading} reply=${ranking.reply} />` : html`<${Suggestions} />`}
      </div>
      ${!asked.display && html`
        <div class="filters"><${Filter} label="Show" name="sensitivity" options=${SENSITIVITIES} /></div>
        <${Switches} stream=${stream} />`}
    </div>
    ${!asked.display && others.length > 0 && html`
      <section id="bench" class="stack">
        <h2>${hasQuery() ? "Runners-up" : "Other streams"}</h2>
        <${Tiles} streams=${others.slice(0, RUNNERS_UP)} results=${ranking.results} />
      </section>`}`;
}
