// Streams as moving tiles, which glide to their places in a ranking.

import { useQuickAction } from "../core/actions.js";
import { asked, link, viewLink } from "../core/address.js";
import { get, readBlob } from "../core/api.js";
import { classes, html, useLayoutEffect, useRef } from "../core/html.js";
import { EXAMPLE_SIDE, searchByPicture } from "../core/question.js";
import { KEPT_SCORES, seeksUnusual } from "../core/ranking.js";
import { troubleOf, useServer } from "../core/server.js";
import { dotted, percent } from "../core/words.js";
import { Quote } from "./quote.js";
import { LiveScreen } from "./screen.js";

const Trend = ({ scores }) => html`
  <svg viewBox="0 0 ${KEPT_SCORES - 1} 18" preserveAspectRatio="none" aria-hidden="true">
    <polyline points=${scores.map((score, at) => `${at + KEPT_SCORES - scores.length},${Math.round(17 - 16 * score)}`).join(" ")} />
  </svg>`;

export function LikeThis({ stream }) {
  const search = useQuickAction(async () => searchByPicture(await get("picture", { stream, size: EXAMPLE_SIDE }, { read: readBlob })));
  return html`<button class="chip like" onClick=${search}>More like this<span class="spoken"> on ${stream}</span></button>`;
}

function Tile({ stream: { name, condition }, result, isDimmed, player }) {
  const isLive = !troubleOf(useServer(), name);
  const score = isLive ? result : undefined;
  const badge = dotted(score?.match && [seeksUnusual() ? "Unusual" : "Match", score.zone]);
  return html`
    <li class=${classes({ tile: true, match: score?.match, miss: isDimmed && !score?.match })} data-stream=${name}>
      <a href="${player}&pin=${encodeURIComponent(name)}">
        <span class="spoken">Play ${name} </span>
        <${LiveScreen} stream=${name} box=${score?.match && score.box} />
        ${badge && html`<span class="badge">${badge}</span>`}
      </a>
      ${isLive && !asked.display && html`<${LikeThis} stream=${name} />`}
      <div class="caption">
        <span class="name cut" title=${name}>${name}</span>
        ${isLive && condition && html`<span class="state">${condition}</span>`}
        ${score && html`${score.history.length > 5 && html`<${Trend} scores=${score.history} />`}<span class="score">${percent(score.score)}</span>`}
      </div>
      <${Quote} of=${score} />
    </li>`;
}

/** Moves each child of the list from where it was, whenever the `order` changes, unless the answer is a new one. */
function useGliding(order, isRanked) {
  const list = useRef();
  const shown = useRef({ order, isRanked });
  const glides = shown.current.isRanked && shown.current.order !== order && !matchMedia("(prefers-reduced-motion: reduce)").matches;
  const before = glides ? [...list.current.children] : [];
  shown.current = { order, isRanked };
  // The grid's cells stay where they are, so they need not be measured again afterwards.
  const cells = before.map((child) => [child.offsetLeft, child.offsetTop]);
  useLayoutEffect(() => {
    [...list.current.children].forEach((child, place) => {
      const [from, to] = [cells[before.indexOf(child)], cells[place]];
      if (!from || !to || from === to) return;
      child.animate({ translate: [`${from[0] - to[0]}px ${from[1] - to[1]}px`, "0 0"] }, { duration: 400, easing: "ease-out" });
    });
  }, [order]);
  return list;
}

export function Tiles({ streams, results, dimsMisses, ...rest }) {
  const list = useGliding(streams.map((stream) => stream.name).join("\n"), results.size > 0);
  const player = asked.view === "follow" ? link({ pin: "" }) : viewLink("follow");
  return html`
    <ul ref=${list} class="tiles" ...${rest}>
      ${streams.map((stream) => html`
        <${Tile} key=${stream.name} stream=${stream} result=${results.get(stream.name)} isDimmed=${dimsMisses} player=${player} />`)}
    </ul>`;
}
