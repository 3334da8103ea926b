// The bar at the top: the search, and the way to each view.

import { VIEWS, asked, dialogLink, viewLink } from "../core/address.js";
import { html, useLayoutEffect, useRef } from "../core/html.js";
import { useServer } from "../core/server.js";
import { MOST_UNSEEN, useUnseenCount } from "../core/unseen.js";
import { Refinements } from "./refinements.js";
import { SearchBox } from "./search-box.js";

export const TITLES = { wall: "Wall", follow: "Follow", rewind: "Rewind", alerts: "Alerts", watches: "Watches", streams: "Streams" };
const SEARCHING_VIEWS = ["wall", "follow", "rewind"];

/** The styles keep the focus and the player clear of the header, whose height varies. */
function useHeightInStyles() {
  const header = useRef();
  useLayoutEffect(() => {
    const publish = ([{ target }]) => document.documentElement.style.setProperty("--header", `${target.offsetHeight}px`);
    const observer = new ResizeObserver(publish);
    observer.observe(header.current);
    return () => observer.disconnect();
  }, []);
  return header;
}

export function Header() {
  const { status, streams } = useServer();
  const unseen = useUnseenCount();
  const count = html`<span class="count">${unseen < MOST_UNSEEN ? unseen : `${MOST_UNSEEN - 1}+`}<span class="spoken"> new</span></span>`;
  const isSearching = SEARCHING_VIEWS.includes(asked.view);
  return html`
    <header ref=${useHeightInStyles()}>
      <h1><img src="icon.svg" alt="" width="26" height="26" /><span>streamseek</span></h1>
      <${SearchBox} isSearching=${isSearching} />
      <nav aria-label="Views">
        ${VIEWS.map((view) => html`
          <a href=${viewLink(view)} aria-current=${view === asked.view ? "page" : null}>
            ${TITLES[view]}${view === "alerts" && unseen > 0 && count}
          </a>`)}
      </nav>
      <a id="account" class="chip" href=${dialogLink("account")} title="Access">
        <svg viewBox="0 0 16 16" aria-hidden="true"><circle cx="8" cy="5" r="3" /><path d="M2 15a6 5 0 0 1 12 0" /></svg>
        ${status?.role === "viewer" ? "View only" : html`<span class="spoken">Access</span>`}
      </a>
      ${isSearching && streams?.length !== 0 && html`<${Refinements} />`}
    </header>`;
}
