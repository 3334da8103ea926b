// Moving pictures for every tile that is in sight, through one request at a time.

import { apiUrl } from "./api.js";
import { expiry, useFresh } from "./freshness.js";
import { useLayoutEffect, useState } from "./html.js";
import { sleep, untilVisible } from "./waiting.js";

const PICTURES_A_SECOND = 90;
const subscribers = new Map(); // by canvas
const inSight = new Set();
const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inSight[isIntersecting ? "add" : "delete"](target);
});

/**
 * Keeps a canvas at a stream's newest picture, while it is in sight and the stream is live. Gives the picture's
 * `proportions`, and whether it `isFresh`. A canvas costs a browser far less than an image that keeps changing.
 */
export function useLivePicture(stream, isLive, canvas) {
  const [picture, show] = useState();
  useLayoutEffect(() => {
    if (!isLive) return;
    const element = canvas.current;
    subscribers.set(element, { stream, show });
    observer.observe(element);
    return () => {
      observer.unobserve(element);
      subscribers.delete(element);
      inSight.delete(element);
    };
  }, [stream, isLive]);
  const own = picture?.stream === stream ? picture : undefined;
  return { proportions: own?.proportions, isFresh: useFresh(own?.expires) };
}

function draw(canvas, subscriber, picture, expires) {
  const { width, height } = picture;
  if (subscribers.get(canvas) !== subscriber) return picture.close();
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d", { alpha: false }).drawImage(picture, 0, 0);
  picture.close();
  subscriber.show({ stream: subscriber.stream, proportions: width / height, expires });
}

/** Gives the milliseconds to wait. */
async function refresh(worker) {
  const canvases = [...inSight].filter((canvas) => subscribers.has(canvas));
  if (!canvases.length) return 50;
  const wanted = canvases.map((canvas) => subscribers.get(canvas));
  const size = canvases.length <= 12 && canvases[0].clientWidth > 330 ? 640 : 320;
  const pause = Math.max(120, (1000 * canvases.length * (size / 320)) / PICTURES_A_SECOND);
  worker.postMessage(new URL(apiUrl("pictures", { stream: wanted.map(({ stream }) => stream), size }), location).href);
  const { data: pictures } = await new Promise((resume) => (worker.onmessage = resume));
  for (const [place, picture] of pictures) draw(canvases[place], wanted[place], picture, expiry(pause));
  return pause;
}

export async function keepPicturesMoving() {
  const worker = new Worker(new URL("pictures-worker.js", import.meta.url));
  while (true) {
    await untilVisible();
    await sleep(await refresh(worker));
  }
}
