// The large player of one stream: real video while that moves, and pictures before it and in its place.

import { readBlob } from "../core/api.js";
import { useFresh } from "../core/freshness.js";
import { classes, html, useLayoutEffect, useObjectUrl, useRef, useState } from "../core/html.js";
import { useReply } from "../core/replies.js";
import { troubleOf, useServer } from "../core/server.js";
import { CATCHING_UP, play } from "../core/video.js";
import { NO_PICTURE, Outline, useProportions } from "./screen.js";

const STALLED_MILLISECONDS = 1500;

/** Give it the stream's name as its `key`, so that nothing of another stream is ever left in it. */
export function Player({ stream, box, sound }) {
  const trouble = troubleOf(useServer(), stream);
  const video = useRef();
  const [movingUntil, setMovingUntil] = useState();
  const isMoving = useFresh(movingUntil) && !trouble;
  const picture = useReply(!trouble && !isMoving && "picture", { stream, size: 1280 }, { every: 150, delay: 60, seconds: 4, read: readBlob });
  const url = useObjectUrl(picture.reply);
  const [proportions, measure] = useProportions();

  useLayoutEffect(() => {
    if (trouble) return;
    const leaving = new AbortController();
    play(video.current, stream, sound, leaving.signal);
    return () => leaving.abort();
  }, [!trouble, sound]);

  function noteMotion({ target }) {
    const isShowing = !target.paused && !target.seeking && target.readyState >= target.HAVE_CURRENT_DATA;
    if (isShowing) setMovingUntil(Date.now() + STALLED_MILLISECONDS);
  }

  const isLive = isMoving || Boolean(url);
  const isBehindTheBox = isMoving && video.current.playbackRate === CATCHING_UP;
  return html`
    <div class=${classes({ screen: true, covered: !isLive })} data-stream=${stream}>
      <video ref=${video} muted=${!sound} playsinline aria-label=${stream} class=${classes({ waiting: !isMoving })}
        onPlaying=${noteMotion} onTimeUpdate=${noteMotion} onEmptied=${() => setMovingUntil()} onLoadedMetadata=${measure} />
      ${url && html`<img src=${url} alt=${stream} onLoad=${measure} />`}
      ${isLive && !isBehindTheBox && html`<${Outline} box=${box} proportions=${proportions} />`}
      ${!isLive && html`<p class=${classes({ notice: true, patient: !trouble })} role="status">${trouble ?? NO_PICTURE}</p>`}
    </div>`;
}
