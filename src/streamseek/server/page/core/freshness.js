// Each thing on screen has a time by which the next should have come. Past that, it is no longer shown as true.

import { useEffect, useRedraw } from "./html.js";

const GRACE_MILLISECONDS = 3000;

/** For something that has just arrived, and is renewed in so many milliseconds. */
export const expiry = (renewal) => Date.now() + renewal + GRACE_MILLISECONDS;

/** Whether that time is still to come. The component is drawn again when it passes. */
export function useFresh(expires = 0) {
  const [wakings, wake] = useRedraw();
  const isFresh = Date.now() < expires;
  useEffect(() => {
    if (!isFresh || expires === Infinity) return;
    const timer = setTimeout(wake, expires - Date.now() + 1);
    return () => clearTimeout(timer);
  }, [expires, wakings]);
  return isFresh;
}
