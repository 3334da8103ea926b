// How many alerts have come since this browser last showed them.

import { announce, changes } from "./changes.js";
import { useListener, useRedraw } from "./html.js";
import { useReply } from "./replies.js";

export const MOST_UNSEEN = 100;
const KEY = "newest alert seen";

/** A frame on another site may be denied storage. It then counts nothing as seen. */
function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

const seenUntil = () => Number(stored((storage) => storage.getItem(KEY)));

export function markSeen(number) {
  if (number === seenUntil()) return;
  stored((storage) => storage.setItem(KEY, number));
  announce("seen");
}

export function useUnseenCount() {
  const { last } = useReply("page/newest-alerts", {}, { every: 5000, topics: ["alerts", "edits"] });
  const [, redraw] = useRedraw();
  useListener(changes, "seen", redraw);
  const seen = seenUntil();
  return last?.filter((number) => number > seen).length ?? 0;
}
