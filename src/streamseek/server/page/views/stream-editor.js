// A stream's tags, and its zones: drawn on its picture, or typed as percentages.

import { address, named, send } from "../api.js";
import { $, el, formAction } from "../dom.js";
import { refreshServer } from "../state.js";

const SIDES = ["Left", "Top", "Right", "Bottom"];
const SMALLEST = 0.02;
const [dialog, canvas, form] = [$("#editor"), $("#canvas"), $("#editor form")];
let zones = [];

function drawBoxes() {
  $("div", canvas).replaceChildren(...zones.map(({ name, box: [left, top, right, bottom] }) => {
    const outline = el("div", {}, name);
    outline.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
    return outline;
  }));
}

function fields(zone) {
  const name = el("input", { value: zone.name, required: true, maxLength: 100, oninput: () => drawBoxes((zone.name = name.value)) });
  const sides = SIDES.map((side, at) => {
    const input = el("input", { type: "number", min: 0, max: 100, step: "any", required: true, value: Math.round(1000 * zone.box[at]) / 10 });
    input.oninput = () => drawBoxes((zone.box[at] = input.valueAsNumber / 100));
    return el("label", {}, `${side} %`, input);
  });
  const remove = el("button", { type: "button", onclick: () => render(zones.filter((each) => each !== zone)) }, "Remove");
  return el("li", {}, el("label", {}, "Zone name", name), ...sides, remove);
}

function render(latest) {
  zones = latest;
  $("#zones").replaceChildren(...zones.map(fields));
  drawBoxes();
}

function newZone(box) {
  let number = 1;
  while (zones.some((zone) => zone.name === `zone ${number}`)) number++;
  return { name: `zone ${number}`, box };
}

function pointAt(event) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return [(event.clientX - left) / width, (event.clientY - top) / height].map((share) => Math.min(Math.max(share, 0), 1));
}

canvas.onpointerdown = (down) => {
  const [x, y] = pointAt(down);
  const zone = newZone([x, y, x, y]);
  zones.push(zone);
  canvas.setPointerCapture(down.pointerId);
  canvas.onpointermove = (move) => {
    const [toX, toY] = pointAt(move);
    zone.box = [Math.min(x, toX), Math.min(y, toY), Math.max(x, toX), Math.max(y, toY)];
    drawBoxes();
  };
  canvas.onlostpointercapture = () => {
    canvas.onpointermove = null;
    const tooSmall = Math.min(zone.box[2] - zone.box[0], zone.box[3] - zone.box[1]) < SMALLEST;
    render(zones.filter((each) => each !== zone || !tooSmall));
  };
};
$("#add-zone").onclick = () => render([...zones, newZone([0.25, 0.25, 0.75, 0.75])]);
$("#cancel").onclick = () => dialog.close();

export function editStream(stream) {
  $("h2", dialog).textContent = stream.name;
  $(".error", dialog).textContent = "";
  form.tags.value = stream.tags.join(", ");
  const image = $("img", canvas);
  image.hidden = stream.state !== "live";
  if (!image.hidden) image.src = address("picture", { stream: stream.name, size: 1280, _: Date.now() });
  render(Object.entries(stream.zones).map(([name, box]) => ({ name, box: [...box] })));
  form.onsubmit = formAction(form, async () => {
    if (new Set(zones.map((zone) => zone.name.trim())).size < zones.length) throw new Error("Two zones have the same name.");
    const tags = form.tags.value.split(",").map((tag) => tag.trim()).filter(Boolean);
    await send("PATCH", named("streams", stream.name), { tags, zones: Object.fromEntries(zones.map(({ name, box }) => [name, box])) });
    dialog.close();
    await refreshServer();
  });
  dialog.showModal();
}
