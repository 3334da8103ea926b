// The large player: a picture at once, then real video where the browser can play it, else more pictures.

import { address, request, sleep } from "./api.js";
import { $ } from "./dom.js";
import { pictureOf, showBlob } from "./pictures.js";

const BEHIND_LIVE_SECONDS = 0.5;
const Source = window.MediaSource ?? window.ManagedMediaSource;
const [image, video] = [$("#player img"), $("#player video")];
const once = (target, name) => new Promise((resume) => target.addEventListener(name, resume, { once: true }));

/** From the MP4 header's boxes. Browsers take the exact level from the stream itself. */
function codecOf(header) {
  const text = new TextDecoder("latin1").decode(header.subarray(0, 4096));
  const at = text.indexOf("avcC") + 5;
  if (at > 4) return `avc1.${[...header.subarray(at, at + 3)].map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  const known = { hvcC: "hev1.1.6.L120.90", vpcC: "vp09.00.10.08", av1C: "av01.0.04M.08" };
  return Object.entries(known).find(([box]) => text.includes(box))?.[1];
}

async function keepAtLiveEdge(buffer) {
  if (!buffer.buffered.length) return;
  const [start, end] = [buffer.buffered.start(0), buffer.buffered.end(buffer.buffered.length - 1)];
  const behind = end - video.currentTime;
  if (video.currentTime < start || behind > 4 || (video.hidden && behind > 2 * BEHIND_LIVE_SECONDS && !video.seeking)) {
    video.currentTime = Math.max(start, end - BEHIND_LIVE_SECONDS);
  }
  video.playbackRate = behind > 2 * BEHIND_LIVE_SECONDS ? 1.1 : 1;
  if (video.paused) video.play().catch(() => {});
  if (video.currentTime - start > 120) {
    buffer.remove(0, video.currentTime - 60);
    await once(buffer, "updateend");
  }
}

/** Resolves to whether video is worth trying again. */
async function playVideo(stream, signal) {
  const connection = new AbortController();
  let buffer;
  try {
    const response = await request(address("video", { stream }), { signal: AbortSignal.any([signal, connection.signal]) });
    for (const reader = response.body.getReader(); ; ) {
      const { value, done } = await reader.read();
      if (done || signal.aborted) return true;
      if (!buffer) {
        const type = `video/mp4; codecs="${codecOf(value)}"`;
        if (!Source?.isTypeSupported(type)) return false;
        const source = new Source();
        Object.assign(video, { disableRemotePlayback: true, src: URL.createObjectURL(source) });
        await once(source, "sourceopen");
        URL.revokeObjectURL(video.src);
        buffer = source.addSourceBuffer(type);
        video.onplaying = () => (video.hidden = signal.aborted);
      }
      buffer.appendBuffer(value);
      await once(buffer, "updateend");
      if (!signal.aborted) await keepAtLiveEdge(buffer);
    }
  } catch (error) {
    return error.status !== 404 && !(buffer && video.error && !video.played.length);
  } finally {
    connection.abort();
    if (!signal.aborted) video.hidden = true;
  }
}

async function playPictures(stream, signal) {
  while (!signal.aborted) {
    const blob = video.hidden && !document.hidden && (await pictureOf(stream, 1280, signal).catch(() => sleep(1000)));
    if (blob && !signal.aborted) {
      showBlob(image, blob);
      Object.assign(image, { hidden: false, alt: stream });
    }
    await sleep(100);
  }
}

export async function play(stream, signal) {
  signal.addEventListener("abort", () => {
    video.hidden = true;
    video.pause();
  });
  playPictures(stream, signal);
  while (!signal.aborted && (await playVideo(stream, signal))) await sleep(500);
}
