// Moving pictures for every tile that is in sight, through one request at a time.

import { get } from "./api.js";
import { expiry, useFresh } from "./freshness.js";
import { useLayoutEffect, useObjectUrl, useState } from "./html.js";
import { sleep, untilVisible } from "./waiting.js";

const PICTURES_A_SECOND = 90;
const subscribers = new Map(); // by element
const inSight = new Set();
const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inSight[isIntersecting ? "add" : "delete"](target);
});

/** The newest picture of a stream, for as long as the element in `place` is in sight and the stream is live. */
export function useLivePicture(stream, isLive, place) {
  const [picture, show] = useState();
  useLayoutEffect(() => {
    if (!isLive) return;
    const element = place.current;
    subscribers.set(element, { stream, show });
    observer.observe(element);
    return () => {
      observer.unobserve(element);
      subscribers.delete(element);
      inSight.delete(element);
    };
  }, [stream, isLive]);
  const own = picture?.stream === stream ? picture : undefined;
  return { url: useObjectUrl(own?.blob), isFresh: useFresh(own?.expires) };
}

/** Gives the milliseconds to wait. */
async function refresh() {
  const elements = [...inSight].filter((element) => subscribers.has(element));
  if (!elements.length) return 50;
  const wanted = elements.map((element) => subscribers.get(element));
  const size = elements.length <= 12 && elements[0].clientWidth > 330 ? 640 : 320;
  const pause = Math.max(120, (1000 * elements.length * (size / 320)) / PICTURES_A_SECOND);
  const options = { seconds: 5, read: (response) => response.formData() };
  for (const [place, blob] of await get("pictures", { stream: wanted.map(({ stream }) => stream), size }, options)) {
    wanted[place].show({ stream: wanted[place].stream, blob, expires: expiry(pause) });
  }
  return pause;
}

export async function keepPicturesMoving() {
  while (true) {
    await untilVisible();
    await sleep(await refresh().catch(() => 1000));
  }
}
