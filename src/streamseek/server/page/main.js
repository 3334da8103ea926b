// Starts the page, and shows the view that its address names.

import { $, setText } from "./dom.js";
import { keepPicturesMoving } from "./pictures.js";
import { startSearchBar } from "./search-bar.js";
import { ask, asked, keepServerFresh, link, on, readAddress, server } from "./state.js";
import { keepAlertsFresh, showAlerts } from "./views/alerts.js";
import { showFollow } from "./views/follow.js";
import { showRewind } from "./views/rewind.js";
import { showStreams } from "./views/streams.js";
import { showWall } from "./views/wall.js";
import { startWatches } from "./views/watches.js";

const VIEWS = { wall: showWall, follow: showFollow, rewind: showRewind, alerts: showAlerts, streams: showStreams };
let shown, leaving;

function showView() {
  if (!Object.hasOwn(VIEWS, asked.view)) return ask({ view: "wall" });
  document.title = [asked.q.trim(), "streamseek"].filter(Boolean).join(" · ");
  for (const anchor of document.querySelectorAll("a[data-view]")) {
    anchor.href = link({ view: anchor.dataset.view, pin: "" });
    anchor.ariaCurrent = anchor.dataset.view === asked.view ? "page" : null;
  }
  if (shown === asked.view) return;
  shown = document.body.dataset.shown = asked.view;
  leaving?.abort();
  for (const name of Object.keys(VIEWS)) $(`#${name}`).hidden = name !== shown;
  VIEWS[shown]((leaving = new AbortController()).signal);
}

function showBanner() {
  const { status, reachable } = server;
  const preparing = reachable && status.preparing;
  let message = reachable ? [...status.problems, ...status.warnings].join(" ") : "The server cannot be reached. Trying again…";
  if (preparing) message = `First run: ${preparing.step}. This happens only once, and you can add streams meanwhile.`;
  document.body.classList.toggle("owner", status?.role === "owner");
  document.body.classList.toggle("cut-off", !reachable);
  $("#banner").hidden = !message;
  setText($("#banner span"), message);
  const bar = Object.assign($("#banner progress"), { hidden: !preparing });
  if (preparing?.total) bar.value = preparing.done / preparing.total;
  else bar.removeAttribute("value");
}

document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a[href]:not([download])");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", anchor.href);
  readAddress();
  scrollTo(0, 0);
});
addEventListener("popstate", readAddress);
on("asked", showView);
on("server", showBanner);
startSearchBar();
startWatches();
readAddress();
keepServerFresh();
keepPicturesMoving();
keepAlertsFresh();
