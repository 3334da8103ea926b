// Who this browser is to the server, and links that let other screens look.

import { useAction } from "../core/actions.js";
import { asked, dialogLink, link } from "../core/address.js";
import { apiUrl, renewToken, send } from "../core/api.js";
import { html, useState } from "../core/html.js";
import { criteria, hasQuery } from "../core/question.js";
import { useReply } from "../core/replies.js";
import { useServer } from "../core/server.js";
import { Dialog } from "../parts/dialog.js";

const IS_VIEW_LINK = /\/view\/[^/]+\/$/.test(location.pathname);
const IS_LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
const useAccount = () => useReply("page/account", {}, { topics: ["edits"] });

const Copyable = ({ label, text }) => html`
  <label>${label} <textarea readonly rows="2" value=${text} onFocus=${({ target }) => target.select()} /></label>`;

function Renewal({ role, name, consequence }) {
  const [token, setToken] = useState();
  const renewing = useAction(async () => {
    if (confirm(`Replace the ${name}? ${consequence}`)) setToken(await renewToken(role));
  });
  return html`
    <p><button onClick=${renewing.run}>Replace the ${name}…</button></p>
    <p class="error" role="alert">${renewing.error}</p>
    ${token && html`<${Copyable} label="The new ${name}" text=${token} />`}`;
}

function SignIn() {
  const leaving = useAction(async () => {
    await send("POST", "page/sign-out");
    location.replace(link({ open: "" }));
  });
  return html`
    <form method="post" action=${link({ open: "" })} class="filters">
      <label class="wide">Another token <input name="token" type="password" autocomplete="current-password" required /></label>
      <button>Sign in</button>
      <button type="button" onClick=${leaving.run}>Sign out</button>
    </form>
    <p class="error" role="alert">${leaving.error}</p>`;
}

function standingOf({ role, needs_token: needsToken }) {
  if (role === "viewer") return "This is the view token. It can search and watch, and cannot change anything.";
  return needsToken ? "You are signed in with the full token." : "You can do everything without a token, since this browser runs under the server’s own account.";
}

export function Account() {
  const { last: account, error } = useAccount();
  return html`
    <${Dialog} class="small" title="Access">
      <p role="status">${account ? standingOf(account) : error}</p>
      ${account?.needs_token && !IS_VIEW_LINK && html`<${SignIn} />`}
      ${account?.role === "owner" && html`
        <h3>If a token has got out</h3>
        <${Renewal} role="viewer" name="view token" consequence="Every link to another screen stops working." />
        <${Renewal} role="owner" name="full token" consequence="Every other browser and program that uses it is signed out." />`}
    <//>`;
}

export const ShareLink = () => useServer().isOwner && !asked.display && html`<a class="chip share" href=${dialogLink("share")}>Put on another screen…</a>`;

export function Share() {
  const { last: account, error } = useAccount();
  if (!account?.view_token) return html`<${Dialog} title="Put on another screen"><p role="status">${account ? "That needs the full token." : error}</p><//>`;
  const home = new URL(`view/${account.view_token.replaceAll("/", "!")}/`, location);
  const { href } = new URL(link({ open: "", display: "1" }), home);
  const channel = new URL(apiUrl("follow.m3u8", { ...criteria(), sensitivity: asked.sensitivity }), home).href;
  const origins = account.embed_origins;
  return html`
    <${Dialog} title="Put on another screen">
      <${Copyable} label="Link" text=${href} />
      <p class="quiet">It holds the view token. Whoever has it can search and watch every stream, with recordings and alerts, and can change nothing.</p>
      ${IS_LOOPBACK && html`
        <p class="warning">This link works only on this machine. For others, start the server with <code>--host 0.0.0.0</code> and open this page by the machine’s name.</p>`}
      ${asked.view === "follow" && hasQuery() && html`<${Copyable} label="As a channel, for VLC, OBS or a television" text=${channel} />`}
      <${Copyable} label="To embed it in a page" text=${`<iframe src="${href}" width="960" height="540" title="streamseek"></iframe>`} />
      <p class="quiet">
        ${origins.length ? `It can be embedded by ${origins.join(", ")}. ` : "No site may embed it yet. "}
        The setting <code>embed_origins</code> names those that may.
      </p>
    <//>`;
}
