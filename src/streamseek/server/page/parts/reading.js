// Help with the words: how the server read them, or what there is to ask for.

import { asked, link } from "../core/address.js";
import { html } from "../core/html.js";
import { useReply } from "../core/replies.js";
import { isLive, taggedStreams, useServer } from "../core/server.js";
import { some } from "../core/words.js";

export function Reading({ reply }) {
  if (!reply?.understood) return html`<p id="reading" class="quiet" />`;
  const parts = reply.understood.split(/\[(.*?)\]/).map((text, at) => (at % 2 ? html`<q>${text}</q>` : text));
  const unknown = reply.unknown_words?.length ? [`Unknown words were left out: ${reply.unknown_words.join(", ")}.`] : [];
  const notes = [...reply.warnings, ...unknown].join(" ");
  return html`<p id="reading" class="quiet">Understood as ${parts} ${notes && html`<span class="caution">${notes}</span>`}</p>`;
}

export function Suggestions() {
  const server = useServer();
  const live = taggedStreams(server).filter(isLive).map((stream) => stream.name);
  // Each of a newcomer's first streams brings new suggestions at once.
  const { reply } = useReply(live.length > 0 && !asked.display && "suggestions", { _: Math.min(live.length, 4) }, { every: 8000 });
  const fitting = reply?.suggestions.filter(({ streams }) => streams.some((name) => live.includes(name))) ?? [];
  return html`
    <p id="suggestions" class="quiet">
      ${fitting.length > 0 && "Try"}
      ${fitting.map(({ query, streams }) => html`
        <a key=${query} class="chip" href=${link({ q: query, pin: "", page: "" })} title="Seen on ${some(streams)}">${query}</a>`)}
    </p>`;
}
