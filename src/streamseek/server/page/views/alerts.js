// Alerts as they arrive.

import { address, get, repeat } from "../api.js";
import { $, el, setLabel, setText, showLarge, syncList } from "../dom.js";
import { asked, server } from "../state.js";
import { clock, duration, percent, reach } from "../words.js";
import { refreshWatches } from "./watches.js";

const [PAGE, MOST] = [24, 1000];
const [SECONDS_BEFORE, SECONDS_AFTER] = [4, 5];
let [limit, lastSeen] = [PAGE, undefined];

const pictureOf = (alert) => address(`alerts/${alert.id}/picture`, { _: alert.score });

function enlarge(alert) {
  const [title, clip] = [`${alert.watch} on ${alert.stream}, ${clock(alert.started_at)}`, address(`alerts/${alert.id}/clip`)];
  const picture = alert.has_picture ? el("img", { src: pictureOf(alert), alt: alert.watch }) : el("p", {}, "No picture is kept.");
  if (!alert.has_clip) return showLarge(title, picture);
  const video = el("video", { src: clip, controls: true, autoplay: true, muted: true, loop: true, playsInline: true });
  // A clip starts at a keyframe, which can lie long before the alert.
  video.onloadedmetadata = () => (video.currentTime = Math.max((alert.clip_offset_seconds ?? video.duration - SECONDS_AFTER) - SECONDS_BEFORE, 0));
  video.onerror = () => video.replaceWith(picture, el("p", { className: "quiet" }, "This browser cannot play the clip’s format. Download it for another player."));
  showLarge(title, video, el("p", {}, el("a", { className: "button", href: clip, download: `${alert.id}.mp4` }, "Download the clip")));
}

function card(alert) {
  const image = el("img", { alt: "", loading: "lazy" });
  const [badge, notice, score] = ["badge", "notice", "score"].map((className) => el("span", { className }));
  const screen = el("button", { className: "screen", onclick: () => enlarge(alert) }, image, notice, badge);
  const details = el("p", { className: "details quiet" });
  const caption = el("div", { className: "caption" }, el("span", { className: "name cut" }, alert.watch), score);
  const element = el("li", { className: "tile" }, screen, caption, details);
  element.update = (latest) => {
    alert = latest;
    const open = alert.ended_at === null;
    if (alert.has_picture && image.getAttribute("src") !== pictureOf(alert)) image.src = pictureOf(alert);
    element.classList.toggle("match", open);
    setText(badge, [open && "Now", alert.has_clip && "▶ Clip"].filter(Boolean).join(" · "));
    setText(notice, alert.has_picture ? "" : "No picture");
    setLabel(screen, `${alert.has_clip ? "Play" : "View"} ${alert.watch} on ${alert.stream}`);
    setText(score, ["appears", "arrives", "left", "unusual"].includes(alert.kind) ? percent(alert.score) : "");
    setText(details, [alert.stream, alert.zone, clock(alert.started_at), !open && duration(alert.ended_at - alert.started_at)].filter(Boolean).join(" · "));
  };
  return element;
}

async function refresh() {
  const { alerts, next } = await get("alerts", { limit });
  const looking = asked.view === "alerts";
  if (looking || lastSeen === undefined) lastSeen = alerts[0]?.id ?? null;
  const place = alerts.findIndex((alert) => alert.id === lastSeen);
  const unseen = place < 0 ? alerts.length : place;
  Object.assign($("#unseen"), { hidden: !unseen, textContent: unseen === limit ? `${limit}+` : unseen });
  if (!looking) return;
  setText($("#alerts-reach"), reach(server.status, { alerts: "Alerts go", alert_pictures: "their pictures", clips: "their clips" }));
  $("#no-alerts").hidden = alerts.length > 0;
  $("#older").hidden = !next || limit === MOST;
  syncList($("#feed"), alerts, (alert) => alert.id, card, { glide: true });
}

/** Runs in every view, for the count of unseen alerts. */
export const keepAlertsFresh = () => repeat(refresh, 1500);

export function showAlerts(signal) {
  $("#older").onclick = () => (limit = Math.min(limit + 2 * PAGE, MOST));
  refresh().catch(() => {});
  repeat(refreshWatches, 3000, signal);
}
