// Every stream as a tile, in the order of the search.

import { $, setText, strong, syncList } from "../dom.js";
import { watchRanking } from "../ranking.js";
import { asked, on, server, subject } from "../state.js";
import { tile } from "../tile.js";
import { plural, reading } from "../words.js";

function verdict(ranking, streams, matches) {
  const live = streams.filter((stream) => stream.state === "live").length;
  if (!streams.length) return [server.streams.length ? "No stream has those tags." : ""];
  if (!ranking) return [strong(`${live} of ${plural(streams.length, "stream")} live.`), " Type anything to rank them by what they show."];
  if (ranking.error) return [ranking.error];
  const notes =
    reading(ranking, asked.q) +
    (ranking.unknown_words.length ? ` Unknown words were left out: ${ranking.unknown_words.join(", ")}.` : "") +
    (ranking.partial ? " Some streams are missing from this answer." : "");
  if (matches) return [strong(`${plural(matches, "stream")} ${matches === 1 ? "shows" : "show"} ${subject()}`), notes];
  return [strong("Nothing shows this right now."), ` The nearest come first, and a match will light up.${notes}`];
}

export function showWall(signal) {
  let ranking = null;

  function render() {
    if (!server.streams) return;
    const streams = server.streams.filter(({ tags }) => !asked.tag.length || asked.tag.some((tag) => tags.includes(tag)));
    const results = new Map(ranking?.results?.map((result, place) => [result.stream, { ...result, place }]));
    const items = streams.map((stream) => ({ stream, result: results.get(stream.name), dim: results.size }));
    items.sort((a, b) => (a.result?.place ?? results.size) - (b.result?.place ?? results.size));
    const matches = items.filter(({ result }) => result?.match).length;
    $("#welcome").hidden = server.streams.length > 0;
    $("#tiles").classList.toggle("few", items.length <= 6);
    $("#verdict").classList.toggle("found", matches > 0);
    setText($("#verdict"), ...verdict(ranking, streams, matches));
    syncList($("#tiles"), items, ({ stream }) => stream.name, tile, { glide: true });
  }

  on("server", render, signal);
  on("asked", render, signal);
  watchRanking((latest) => {
    ranking = latest;
    render();
  }, signal);
}
