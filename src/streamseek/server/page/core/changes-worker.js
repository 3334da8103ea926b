// The one connection for events, which all tabs share. A browser allows only six to a host.

const RETRY_MILLISECONDS = 2000;
const tabs = new Set("onconnect" in self ? [] : [self]);

self.onconnect = ({ ports: [tab] }) => {
  tabs.add(tab);
  tab.onmessage = ({ data }) => (data === "leaving" ? tabs.delete(tab) : tabs.add(tab));
};

/** The browser reconnects a dropped event stream itself, but not one that was refused. */
function listen() {
  const events = new EventSource("../api/page/changes");
  events.onmessage = ({ data }) => tabs.forEach((tab) => tab.postMessage(data));
  events.onerror = () => {
    events.close();
    setTimeout(listen, RETRY_MILLISECONDS);
  };
}

listen();
