// Adding streams, and seeing how each is doing.

import { named, send } from "../api.js";
import { $, action, el, setText, syncList, toast } from "../dom.js";
import { livePicture } from "../pictures.js";
import { on, refreshServer, server } from "../state.js";
import { duration, plural } from "../words.js";
import { editStream } from "./stream-editor.js";

function row(stream) {
  const { name } = stream;
  const [state, about, error] = ["state", "quiet cut", "error"].map((className) => el("p", { className }));
  const edit = el("button", { ariaLabel: `Tags and zones of ${name}`, onclick: () => editStream(stream) }, "Tags and zones");
  const remove = el("button", { ariaLabel: `Remove ${name}` }, "Remove");
  remove.onclick = action(() => confirm(`Remove the stream “${name}”?`) && send("DELETE", named("streams", name)).then(refreshServer));
  const update = (latest) => {
    stream = latest;
    const freshness = stream.age_seconds === null ? "" : `looked at ${duration(stream.age_seconds)} ago`;
    state.classList.toggle("live", stream.state === "live" && !stream.condition);
    setText(state, [stream.state, stream.condition, freshness].filter(Boolean).join(" · "));
    const zones = Object.keys(stream.zones).map((zone) => `zone “${zone}”`);
    setText(about, [...stream.tags.map((tag) => `#${tag}`), ...zones, stream.url].filter(Boolean).join(" · "));
    setText(error, stream.error ?? "");
  };
  return el(
    "li",
    { className: "card stream", update },
    el("span", { className: "screen" }, livePicture(name)),
    el("div", {}, el("h2", { className: "cut" }, name), state, about, error),
    el("div", { className: "actions for-owner" }, edit, " ", remove),
  );
}

async function addList(content) {
  const { streams, refused } = await send("POST", "lists", content);
  const failures = Object.entries(refused);
  await refreshServer();
  if (failures.length) throw new Error(`Added ${streams.length}, refused ${failures.length}. ${failures[0].join(": ")}`);
  toast(`Added ${plural(streams.length, "stream")}.`);
}

export function showStreams(signal) {
  const render = () => syncList($("#stream-list"), server.streams ?? [], (stream) => stream.name, row);
  $("#new-stream").onsubmit = action(async ({ target }) => {
    const { url, name } = Object.fromEntries(new FormData(target));
    await (name.trim() ? send("POST", "streams", { name, url }).then(refreshServer).then(() => toast(`Added “${name.trim()}”.`)) : addList(new Blob([url])));
    target.reset();
  });
  $("#pick-list").onclick = () => $("#list").click();
  $("#list").onchange = action(({ target }) => addList(target.files[0]).finally(() => (target.value = "")));
  on("server", render, signal);
  render();
}
