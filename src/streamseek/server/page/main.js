// Starts the page, and shows the view and the dialog that its address names.

import { asked, useAddress } from "./core/address.js";
import { listenForChanges } from "./core/changes.js";
import { classes, html, render, useEffect } from "./core/html.js";
import { keepPicturesMoving } from "./core/pictures.js";
import { Server, useServerReplies } from "./core/server.js";
import { dotted } from "./core/words.js";
import { Header, TITLES } from "./parts/header.js";
import { Banner, Toast } from "./parts/notices.js";
import { Account, Share } from "./views/account.js";
import { Airtime } from "./views/airtime.js";
import { AlertViewer } from "./views/alert-viewer.js";
import { Alerts } from "./views/alerts.js";
import { Follow } from "./views/follow.js";
import { Lessons } from "./views/lessons.js";
import { MomentViewer } from "./views/moment-viewer.js";
import { Rewind } from "./views/rewind.js";
import { StreamEditor } from "./views/stream-editor.js";
import { Streams } from "./views/streams.js";
import { Wall } from "./views/wall.js";
import { WatchEditor } from "./views/watch-editor.js";
import { Watches } from "./views/watches.js";

const VIEWS = { wall: Wall, follow: Follow, rewind: Rewind, alerts: Alerts, watches: Watches, streams: Streams };
const DIALOGS = new Map([
  ["account", Account],
  ["share", Share],
  ["airtime", Airtime],
  ["alert", AlertViewer],
  ["moment", MomentViewer],
  ["lessons", Lessons],
  ["stream", StreamEditor],
  ["watch", WatchEditor],
]);

function Page() {
  useAddress();
  const server = useServerReplies();
  const title = dotted(asked.q.trim(), TITLES[asked.view], "streamseek");
  useEffect(() => void (document.title = title), [title]);
  const OpenDialog = DIALOGS.get(asked.open);
  return html`
    <${Server} value=${server}>
      ${!asked.display && html`<${Header} />`}
      <main id=${asked.view} class=${classes({ display: asked.display })} aria-label=${TITLES[asked.view]}>
        <${Banner} />
        <${VIEWS[asked.view]} />
      </main>
      ${OpenDialog && html`<${OpenDialog} key=${asked.item} />`}
      <${Toast} />
    <//>`;
}

document.body.replaceChildren();
render(html`<${Page} />`, document.body);
listenForChanges();
keepPicturesMoving();
