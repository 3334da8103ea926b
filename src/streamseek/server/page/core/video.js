// Live video, fetched piece by piece, so that a tab holds no connection open and notices a silent server.

import { get, newKey } from "./api.js";
import { nextEvent, sleep, untilVisible } from "./waiting.js";

const PIECE_MILLISECONDS = 150;
const BEHIND_LIVE_SECONDS = 0.5;
// Video starts at the newest keyframe and catches up, since a jump shows nothing until all before it is decoded.
const MOST_BEHIND_SECONDS = 3;
export const CATCHING_UP = 1.5; // times the normal speed
const KEPT_SECONDS = 30;
const Source = window.MediaSource ?? window.ManagedMediaSource;

class Unplayable extends Error {}

/** From the MP4 header's boxes. Browsers take the exact level from the stream itself. */
function codecOf(header, text) {
  const at = text.indexOf("avcC") + 5;
  if (at > 4) return `avc1.${[...header.subarray(at, at + 3)].map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  const known = { hvcC: "hvc1.1.6.L120.90", vpcC: "vp09.00.10.08", av1C: "av01.0.04M.08" };
  return Object.entries(known).find(([box]) => text.includes(box))?.[1];
}

async function openSource(video, signal) {
  const source = new Source();
  const url = URL.createObjectURL(source);
  Object.assign(video, { disableRemotePlayback: true, src: url });
  await nextEvent(source, "sourceopen", signal);
  URL.revokeObjectURL(url);
  return source;
}

function bufferFor(source, header) {
  const text = new TextDecoder("latin1").decode(header.subarray(0, 4096));
  const type = `video/mp4; codecs="${codecOf(header, text)}${text.includes("mp4a") ? ",mp4a.40.2" : ""}"`;
  if (!Source.isTypeSupported(type)) throw new Unplayable();
  return source.addSourceBuffer(type);
}

async function keepAtLiveEdge(video, buffer, signal) {
  const ranges = buffer.buffered;
  if (!ranges.length) return;
  const [start, end] = [ranges.start(ranges.length - 1), ranges.end(ranges.length - 1)];
  if (video.currentTime < start) video.currentTime = start;
  if (end - video.currentTime > MOST_BEHIND_SECONDS) video.currentTime = end - BEHIND_LIVE_SECONDS;
  const lag = end - video.currentTime - BEHIND_LIVE_SECONDS;
  video.playbackRate = lag > 1 ? CATCHING_UP : lag > 0.4 ? 1.1 : 1;
  if (video.paused) video.play().catch(() => {});
  if (video.currentTime - ranges.start(0) > 2 * KEPT_SECONDS) {
    buffer.remove(0, video.currentTime - KEPT_SECONDS);
    await nextEvent(buffer, "updateend", signal);
  }
}

/** One unbroken video. A lost piece ends it, since all that follows would be garbled. */
async function playOnce(video, stream, sound, signal) {
  const key = newKey();
  const read = async (response) => new Uint8Array(await response.arrayBuffer());
  const nextPiece = (first) => get("page/video", { stream, key, first, sound }, { signal, seconds: 4, read });
  let [piece, source] = await Promise.all([nextPiece(true), openSource(video, signal)]);
  let buffer;
  while (!signal.aborted && !document.hidden) {
    if (piece.length) {
      buffer ??= bufferFor(source, piece);
      buffer.appendBuffer(piece);
      await nextEvent(buffer, "updateend", signal);
      await keepAtLiveEdge(video, buffer, signal);
    }
    await sleep(PIECE_MILLISECONDS, signal);
    piece = await nextPiece(false);
  }
}

/** Until the signal aborts. It gives up where the browser cannot play this stream, which leaves its pictures. */
export async function play(video, stream, sound, signal) {
  while (Source && !signal.aborted) {
    await untilVisible(signal);
    try {
      await playOnce(video, stream, sound, signal);
    } catch (error) {
      if (error instanceof Unplayable || error.status === 404 || (video.error && !video.played.length)) return;
      await sleep(500, signal);
    } finally {
      if (!signal.aborted) video.pause();
    }
  }
}
