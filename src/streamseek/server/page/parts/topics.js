// What is on now: the topics that the live streams show, to browse the wall by.

import { asked, narrow } from "../core/address.js";
import { html } from "../core/html.js";
import { useReply } from "../core/replies.js";
import { some } from "../core/words.js";

const OTHER = "Other";

/** With the number of live streams, so that a newcomer's first ones bring their topics at once. */
export const useTopics = (liveCount) =>
  useReply(liveCount > 0 && "topics", { tag: asked.tag, _: Math.min(liveCount, 4) }, { every: 4000 }).last?.topics;

export const ofTopic = (streams, topics, name) => {
  const names = topics?.find(({ topic }) => topic === name)?.streams ?? [];
  return streams.filter((stream) => names.includes(stream.name));
};

/** Pairs of a topic and its streams. Each stream stands once, under the largest of its topics. */
export function byTopic(streams, topics = []) {
  const groups = Map.groupBy(streams, ({ name }) => topics.find((each) => each.streams.includes(name))?.topic ?? OTHER);
  return [...groups].sort(([one], [other]) => (one === OTHER) - (other === OTHER) || one.localeCompare(other));
}

export function Topics({ topics = [] }) {
  const isChosenGone = asked.topic && !topics.some(({ topic }) => topic === asked.topic);
  const listed = [...topics, ...(isChosenGone ? [{ topic: asked.topic, streams: [] }] : [])];
  return html`
    <p id="topics" class="quiet">
      ${(listed.length > 0 || asked.grouped) && html`
        On now
        <button class="chip" aria-pressed=${Boolean(asked.grouped)} onClick=${() => narrow({ grouped: asked.grouped ? "" : "1", topic: "" })}>
          Group by topic
        </button>`}
      ${listed.toSorted((a, b) => a.topic.localeCompare(b.topic)).map(({ topic, streams }) => html`
        <button key=${topic} class="chip" aria-pressed=${topic === asked.topic} title=${some(streams)}
          onClick=${() => narrow({ topic: topic === asked.topic ? "" : topic, grouped: "" })}>${topic} (${streams.length})</button>`)}
    </p>`;
}
