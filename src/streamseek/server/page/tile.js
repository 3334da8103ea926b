// One stream as a moving tile.

import { $, action, el, setLabel, setText } from "./dom.js";
import { useExample } from "./example.js";
import { livePicture, pictureOf } from "./pictures.js";
import { link } from "./state.js";
import { percent } from "./words.js";

const STATES = { connecting: "Connecting…", reconnecting: "Reconnecting…", ended: "Ended" };

/** The drawing has the picture's proportions, so the two are letterboxed alike. */
function drawBox(drawing, { naturalWidth: width, naturalHeight: height }, box) {
  drawing.style.display = box ? "" : "none";
  if (!box || !width) return;
  const [left, top, right, bottom] = box;
  const sides = { x: left * width, y: top * height, width: (right - left) * width, height: (bottom - top) * height };
  drawing.setAttribute("viewBox", `0 0 ${width} ${height}`);
  for (const [name, value] of Object.entries(sides)) drawing.firstChild.setAttribute(name, value);
}

/** Its `update` takes `{stream, result, dim}`: the stream's state, and its place in a ranking if there is one. */
export function tile({ stream: { name } }) {
  const [badge, notice, score] = ["badge", "notice", "score"].map((className) => el("span", { className }));
  const picture = livePicture(name);
  const outline = el("div", { className: "outline", innerHTML: '<svg aria-hidden="true"><rect/></svg>' });
  const screen = el("a", { className: "screen" }, picture, outline, notice, badge);
  const like = el("button", { className: "chip like", ariaLabel: `More like this: ${name}` }, "More like this");
  like.onclick = action(async () => useExample(await pictureOf(name, 672)));
  const chart = $("svg", el("div", { innerHTML: '<svg viewBox="0 0 39 18" preserveAspectRatio="none" aria-hidden="true"><polyline/></svg>' }));
  const caption = el("div", { className: "caption" }, el("span", { className: "name cut", title: name }, name), chart, score);
  const element = el("li", { className: "tile" }, screen, like, caption);

  element.update = ({ stream, result, dim }) => {
    const live = stream.state === "live";
    screen.href = link({ view: "follow", pin: name });
    element.classList.toggle("match", Boolean(result?.match));
    element.classList.toggle("miss", live && Boolean(dim) && !result?.match);
    element.classList.toggle("down", !live);
    like.hidden = !live;
    setText(notice, live ? "" : (stream.error ?? STATES[stream.state]));
    setText(badge, result?.match ? `Match${result.zone ? ` · ${result.zone}` : ""}` : "");
    drawBox($("svg", outline), picture, live && result?.match && result.box);
    setLabel(screen, `Watch ${name}`);
    setText(score, result ? percent(result.score) : "");
    chart.style.display = result ? "" : "none";
    const points = result?.history.map((value, at) => `${at},${17 - 16 * value}`);
    chart.firstChild.setAttribute("points", points?.join(" ") ?? "");
  };
  return element;
}
