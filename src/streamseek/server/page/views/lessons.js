// What a watch has learnt: the verdicts that teach it, and the difference that they make.

import { useQuickAction } from "../core/actions.js";
import { asked } from "../core/address.js";
import { apiUrl, named, send } from "../core/api.js";
import { html, useState } from "../core/html.js";
import { useReply } from "../core/replies.js";
import { useServer } from "../core/server.js";
import { usePreview, useWatches } from "../core/watching.js";
import { clock, dotted, quoted } from "../core/words.js";
import { Dialog } from "../parts/dialog.js";

const plain = (query) => (query ?? "").toLowerCase().split(/\s+/).join(" ").trim();

function Lesson({ verdict }) {
  const { isOwner } = useServer();
  const [hasPicture, setHasPicture] = useState(true);
  const path = named("verdicts", verdict.id);
  const forget = useQuickAction(() => send("DELETE", path));
  return html`
    <li class="tile">
      <span class="screen">
        ${hasPicture
          ? html`<img src=${apiUrl(`${path}/picture`)} alt="What ${verdict.stream} showed" loading="lazy" onError=${() => setHasPicture(false)} />`
          : html`<span class="notice">No picture is kept</span>`}
      </span>
      <p class="details quiet">${dotted(verdict.stream, clock(verdict.date))}</p>
      ${isOwner && html`<p class="buttons"><button class="chip" onClick=${forget}>Forget</button></p>`}
    </li>`;
}

const Group = ({ title, verdicts }) =>
  verdicts.length > 0 && html`
    <h3>${title} (${verdicts.length})</h3>
    <ul class="tiles moments">${verdicts.map((verdict) => html`<${Lesson} key=${verdict.id} verdict=${verdict} />`)}</ul>`;

function Taught({ watch, verdicts }) {
  const preview = usePreview(watch, watch.name);
  const groups = Object.groupBy(verdicts, ({ query, right }) => (plain(query) !== plain(watch.query) ? "idle" : right ? "right" : "wrong"));
  return html`
    <p role="status">${preview}</p>
    <p class="quiet">Mark its alerts as right or wrong. It then raises more like the right ones, and fewer like the wrong ones.</p>
    <${Group} title="Right" verdicts=${groups.right ?? []} />
    <${Group} title="Wrong" verdicts=${groups.wrong ?? []} />
    <${Group} title="Given for other words, and not in use" verdicts=${groups.idle ?? []} />`;
}

export function Lessons() {
  const watch = useWatches().last?.watches.find(({ name }) => name === asked.item);
  const { last, error } = useReply("verdicts", { watch: asked.item }, { every: 5000, topics: ["edits"] });
  return html`
    <${Dialog} title="What ${quoted(asked.item)} has learnt">
      <p class="error" role="alert">${error}</p>
      ${watch && last && html`<${Taught} watch=${watch} verdicts=${last.verdicts} />`}
    <//>`;
}
