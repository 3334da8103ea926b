// Past matches on a timeline for each stream.

import { address, repeat } from "../api.js";
import { $, el, setLabel, setText, showLarge, strong, syncList } from "../dom.js";
import { search } from "../example.js";
import { ask, asked, hasQuery, on, server, subject } from "../state.js";
import { clock, duration, percent, plural, reach, reading } from "../words.js";

const MOST = 200;
const pictureOf = (segment) => segment.has_picture
  ? el("img", { src: address(`moments/${segment.moment}/picture`, segment.box ? { box: segment.box.join() } : {}), alt: "", loading: "lazy" })
  : el("span", { className: "notice" }, "No picture is kept");
const enlarge = (segment) => showLarge([segment.stream, segment.zone, clock(segment.start)].filter(Boolean).join(", "), pictureOf(segment));

function moment(segment) {
  const [when, score] = [el("span", { className: "name cut" }), el("span", { className: "score" }, percent(segment.score))];
  const label = `${segment.stream} at ${clock(segment.start)}`;
  const screen = el("button", { className: "screen", onclick: () => enlarge(segment) }, pictureOf(segment));
  setLabel(screen, label);
  const details = el("p", { className: "details quiet cut" });
  const update = ({ start, end, zone }) => {
    setText(when, clock(start));
    setText(details, [duration(end - start), zone].filter(Boolean).join(" · "));
  };
  return el("li", { className: "tile", update }, screen, el("div", { className: "caption" }, when, score), details);
}

function timeline({ stream }) {
  const [track, moments] = [el("div", { className: "track", ariaHidden: true }), el("ul", { className: "moments" })];
  const [count, earliest] = [el("span", { className: "quiet" }), el("span")];
  const heading = el("div", { className: "row" }, el("h2", { className: "cut" }, stream), count);
  const element = el("div", { className: "card" }, heading, track, el("p", { className: "row quiet" }, earliest, "now"), moments);
  element.update = ({ segments, now, span }) => {
    setText(count, plural(segments.length, "moment"));
    setText(earliest, clock(now - span));
    track.replaceChildren(...segments.map((segment) => {
      const bar = el("span", { title: clock(segment.start), onclick: () => enlarge(segment) });
      bar.style.right = `${Math.min((100 * Math.max(now - segment.end, 0)) / span, 99)}%`;
      bar.style.width = `${Math.min((100 * (segment.end - segment.start)) / span, 100)}%`;
      return bar;
    }));
    syncList(moments, segments.toSorted((a, b) => b.start - a.start), (segment) => `${segment.moment} ${segment.box}`, moment);
  };
  return element;
}

async function refresh(signal) {
  const span = Number(asked.since) || 3600;
  let [matches, verdict] = [[], [strong("Search the past."), " Type what happened, and see when each stream showed it."]];
  if (hasQuery()) {
    try {
      const reply = await search("history", { since: span, limit: MOST }, signal);
      matches = reply.results.filter((segment) => segment.match);
      const count = matches.length === MOST ? `The best ${MOST} moments` : plural(matches.length, "moment");
      verdict = matches.length ? [strong(`${count} showed ${subject()}`)] : [strong("Nothing showed this in that time."), " Try a longer time, or other words."];
      verdict.push(reading(reply, asked.q));
    } catch (error) {
      verdict = [error.message];
    }
  }
  if (signal.aborted) return;
  const now = Math.max(Date.now() / 1000, ...matches.map((segment) => segment.end));
  const rows = [...Map.groupBy(matches, (segment) => segment.stream)].map(([stream, segments]) => ({ stream, segments, now, span }));
  setText($("#rewind-verdict"), ...verdict);
  syncList($("#timelines"), rows, (row) => row.stream, timeline);
}

export function showRewind(signal) {
  let current;

  function restart() {
    current?.abort();
    const own = AbortSignal.any([signal, (current = new AbortController()).signal]);
    $("#since").value = asked.since;
    repeat(() => refresh(own), 5000, own);
  }

  $("#since").onchange = ({ target }) => ask({ since: target.value });
  const showReach = () => setText($("#rewind-reach"), reach(server.status, { history: "History goes", history_pictures: "its pictures" }));
  on("server", showReach, signal);
  on("asked", restart, signal);
  showReach();
  restart();
}
