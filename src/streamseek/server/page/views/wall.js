// Every stream as a tile, in the order of the search.

import { asked } from "../core/address.js";
import { classes, html } from "../core/html.js";
import { subject, verb } from "../core/question.js";
import { inOrder, seeksUnusual, useRanking } from "../core/ranking.js";
import { isLive, taggedStreams, useServer, whyNothingIsLive } from "../core/server.js";
import { plural } from "../core/words.js";
import { askedPage, paged } from "../parts/controls.js";
import { Reading, Suggestions } from "../parts/reading.js";
import { Tiles } from "../parts/tiles.js";
import { Topics, byTopic, ofTopic, useTopics } from "../parts/topics.js";
import { ShareLink } from "./account.js";
import { AddStreams } from "./add-streams.js";

const TILES_A_PAGE = 48;
const RANKED_AT_LEAST = 200;

/** A headline, and what follows it. */
function summary(server, streams, ranking, matches, limit) {
  const obstacle = whyNothingIsLive(server) ?? ranking.error;
  const live = streams.filter(isLive).length;
  if (obstacle) return [obstacle];
  if (!ranking.isAsked) return [`${live} of ${plural(streams.length, "stream")} live.`, !asked.display && "Type anything to rank them by what they show."];
  if (!ranking.reply) return [seeksUnusual() ? "Looking for anything unusual…" : `Looking for ${subject()}…`];
  const down = streams.length - live;
  const gaps = ranking.reply.partial ? "Some streams are missing from this answer." : down > 0 && `${plural(down, "stream is", "streams are")} not live.`;
  const count = matches === limit ? `At least ${matches} streams` : plural(matches, "stream");
  if (seeksUnusual()) return [matches ? `${count} ${matches === 1 ? "looks" : "look"} unusual.` : "Nothing looks unusual right now.", gaps];
  if (matches) return [`${count} ${matches === 1 ? verb("shows", "says") : verb("show", "say")} ${subject()}.`, gaps];
  return [`Nothing ${verb("shows", "says")} this right now.`, gaps || verb("The nearest come first, and a match will light up.", "A match will light up.")];
}

function Welcome({ isOwner }) {
  return html`
    <section id="welcome" class="stack">
      <h2>Search live video by what it shows</h2>
      <ol>
        <li><strong>Add a stream.</strong> A camera, a broadcast, or a list of channels.</li>
        <li><strong>Type anything.</strong> The streams that show it come first, and light up.</li>
        <li><strong>Press “Alert me”.</strong> You are then told whenever it shows again.</li>
      </ol>
      ${isOwner ? html`<${AddStreams} />` : html`<p class="warning">There are no streams yet, and this token can only look.</p>`}
      <p class="quiet">To try sample clips first, run <code>streamseek demo</code>.</p>
    </section>`;
}

/** The fewest columns with which that many tiles fit on one screen. */
const columnsFor = (count) => Math.ceil(Math.sqrt((count * innerWidth) / innerHeight / 1.5));

const tileWidthFor = (count) => (count <= 6 ? "400px" : count <= 12 ? "max(160px, 22vw)" : null);

export function Wall() {
  const server = useServer();
  const limit = Math.max(RANKED_AT_LEAST, askedPage() * TILES_A_PAGE);
  const ranking = useRanking(limit);
  const streams = taggedStreams(server);
  const isBrowsing = !ranking.isAsked;
  const wantsTopics = isBrowsing && (!asked.display || asked.topic || asked.grouped);
  const topics = useTopics(wantsTopics ? streams.filter(isLive).length : 0);
  if (server.streams?.length === 0) return html`<${Welcome} isOwner=${server.isOwner} />`;

  const matches = server.trouble ? 0 : streams.filter((stream) => isLive(stream) && ranking.results.get(stream.name)?.match).length;
  const [headline, rest] = summary(server, streams, ranking, matches, limit);
  const chosen = isBrowsing && asked.topic ? ofTopic(streams, topics, asked.topic) : streams;
  const isGrouped = isBrowsing && asked.grouped;
  const ordered = isGrouped ? byTopic(chosen, topics).flatMap(([, own]) => own) : inOrder(chosen, ranking.order);
  const [shown, pager] = paged(ordered, TILES_A_PAGE);
  const layout = asked.display ? { "--columns": Math.min(columnsFor(shown.length), shown.length) } : { "--tile": tileWidthFor(shown.length) };
  return html`
    <div class="summary">
      <p id="verdict" role="status" class=${classes({ found: matches })}><strong>${headline}</strong> ${rest}</p>
      <${ShareLink} />
      ${ranking.isAsked ? html`<${Reading} reply=${ranking.reply} />` : html`<${Suggestions} />`}
      ${isBrowsing && !asked.display && html`<${Topics} topics=${topics} />`}
    </div>
    ${topics && !chosen.length && html`<p class="quiet">No stream shows that topic right now.</p>`}
    ${isGrouped
      ? byTopic(shown, topics).map(([topic, own]) => html`
          <section key=${topic} class="topic stack" aria-label=${topic}>
            <h2>${topic}</h2>
            <${Tiles} streams=${own} results=${ranking.results} />
          </section>`)
      : html`<${Tiles} id="tiles" style=${layout} streams=${shown} results=${ranking.results} dimsMisses=${ranking.isAsked && !ranking.error} />`}
    ${pager}`;
}
