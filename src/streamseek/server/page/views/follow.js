// One large player that switches by itself.

import { address, sleep } from "../api.js";
import { $, el, setText, strong, syncList } from "../dom.js";
import { pictureOf, showBlob } from "../pictures.js";
import { play } from "../player.js";
import { watchRanking } from "../ranking.js";
import { ask, asked, criteria, hasQuery, on, server, subject } from "../state.js";
import { tile } from "../tile.js";
import { clock } from "../words.js";

const [RUNNERS_UP, SWITCHES] = [4, 20];

function noteSwitch(stream) {
  const image = el("img", { alt: "" });
  pictureOf(stream, 160).then((blob) => showBlob(image, blob), () => {});
  const lines = [el("p", { className: "cut" }, stream), el("p", { className: "quiet" }, clock(Date.now() / 1000))];
  $("#switches").prepend(el("li", {}, el("span", { className: "screen" }, image), ...lines));
  $("#switches").children[SWITCHES]?.remove();
}

/** The browser reconnects a dropped event stream itself, but not one that was refused. */
async function listen(onSwitch, signal) {
  while (!signal.aborted) {
    const events = new EventSource(address("follow", { ...criteria(), sensitivity: asked.sensitivity }));
    events.onmessage = ({ data }) => onSwitch(JSON.parse(data).stream);
    await new Promise((resume) => (events.onerror = signal.onabort = resume));
    events.close();
    await sleep(1000);
  }
}

export function showFollow(signal) {
  let question, listening, playing, shown, ranking;

  function render() {
    const [title, advice] = hasQuery()
      ? ["Nothing shows this right now", `Playback starts as soon as a stream shows ${subject()}.`]
      : ["What do you want to watch?", "Type it above. The player stays on a stream that shows it, and switches by itself."];
    const empty = $("#player .empty");
    empty.hidden = Boolean(shown);
    setText($("h2", empty), title);
    setText($("p", empty), ranking?.error ?? advice);
    const resume = el("button", { className: "chip", onclick: () => ask({ pin: "" }) }, "Follow the search instead");
    const reason = asked.pin ? [" ", hasQuery() ? resume : ""] : [` · following ${subject()}`];
    setText($("#now-showing"), ...(shown ? [strong(shown), ...reason] : []));
    const streams = new Map(server.streams?.map((stream) => [stream.name, stream]));
    const items = ranking?.results?.map((result) => ({ stream: streams.get(result.stream), result })) ?? [...streams.values()].map((stream) => ({ stream }));
    const others = items.filter(({ stream }) => stream && stream.name !== shown).slice(0, RUNNERS_UP);
    syncList($("#runners"), others, ({ stream }) => stream.name, tile, { glide: true });
  }

  function switchTo(stream) {
    if (stream === shown) return;
    playing?.abort();
    shown = stream;
    $("#player img").hidden ||= !stream;
    if (stream) {
      play(stream, AbortSignal.any([signal, (playing = new AbortController()).signal]));
      noteSwitch(stream);
    }
    render();
  }

  function restart() {
    if (question === (question = JSON.stringify([criteria(), asked.pin, asked.sensitivity]))) return;
    $("#sensitivity").value = asked.sensitivity;
    listening?.abort();
    if (asked.pin || !hasQuery()) switchTo(asked.pin || null);
    else listen(switchTo, AbortSignal.any([signal, (listening = new AbortController()).signal]));
    render();
  }

  $("#sensitivity").onchange = ({ target }) => ask({ sensitivity: target.value });
  on("asked", restart, signal);
  on("server", render, signal);
  restart();
  watchRanking((latest) => {
    ranking = latest;
    render();
  }, signal);
}
