// A mark, explained in plain sentences.

import { CALL_GROUNDS, whyItWaited } from "./call.js";
import { say, sayReason } from "./language.js";
import { CHANCES, isHigh } from "./marks.js";
import { TICK_S, between, latestBy } from "./track.js";

const QUOTED_CHARACTERS = 20;
const QUOTED_S = 8;
/** No profile spaces its responses further than this, at the usual frequency. */
const RESPONSE_GAP_S = 3;
/** The kinds that are decided in a pause, and which question each answers. */
const QUESTIONS = { aizuchi: "respond", response: "respond", take_turn: "turn", prepare: "turn" };

const percent = (chance) => `${Math.round(100 * chance)}%`;

export function labelOf(mark, track) {
  if (!mark.text) return say(mark.kind);
  return Object.hasOwn(track.clips, mark.text) ? `${mark.text} ♪${track.clips[mark.text]}` : mark.text;
}

export function explain(mark, track) {
  const grounds = mark.kind === "held_back" ? groundsForHolding : groundsForEvent;
  const sentences = CALL_GROUNDS[mark.kind]?.(mark, track) ?? [
    lastWords(mark, track),
    sayReason(mark.kind, mark.reason),
    ...grounds(mark, track),
    ...whyItWaited(mark, track),
  ];
  return sentences.filter(Boolean).join(say("space"));
}

function lastWords({ time }, { words }) {
  const own = between(words, "start", time - QUOTED_S, time).filter((word) => !word.other);
  const characters = [...own.map((word) => word.text).join("")];
  const cut = characters.length > QUOTED_CHARACTERS ? "…" : "";
  return own.length && say("lastWords", cut + characters.slice(-QUOTED_CHARACTERS).join(""));
}

function groundsForEvent(event, track) {
  const inPause = QUESTIONS[event.kind] && event.reason !== "boundary";
  const pause = inPause && latestBy(track.pauses, "time", event.time);
  const played = Object.hasOwn(track.clips, event.text) && say("standIn", track.clips[event.text]);
  if (!pause || (pause.end ?? Infinity) + TICK_S < event.time) {
    return [event.probability && say("sure", percent(event.probability)), played];
  }
  const question = QUESTIONS[event.kind];
  const isResponse = event.reason === "pause";
  return [
    chances(question, pause),
    !pause.by_words && say("noWordsYet"),
    isResponse && !isHigh(question, [pause.by_ear, pause.by_words]) && say("lowBar"),
    say("waited", (event.time - pause.start).toFixed(2)),
    played,
    ...(isResponse ? turnNotTaken(pause, track) : []),
  ];
}

/** Why a response was all that came of a pause in which the turn seemed over. */
function turnNotTaken({ start }, { pauses, events }) {
  const whole = pauses.find((pause) => pause.start === start && pause.end !== null);
  if (!whole || !isHigh("turn", [whole.by_ear, whole.by_words])) return [];
  const taken = between(events, "time", start, whole.end + TICK_S).some((event) => event.kind === "take_turn");
  return taken ? [] : [chances("turn", whole), say("notTaken", (whole.end - start).toFixed(2))];
}

function groundsForHolding({ time, question, pause, late, scores }, { events }) {
  const before = between(events, "time", time - RESPONSE_GAP_S, time).findLast((event) => event.text);
  return [
    chances(question, { by_ear: pause?.by_ear, by_words: pause?.by_words ?? late ?? scores }),
    late && say("lateWords"),
    pause && say("lasted", (pause.end - pause.start).toFixed(2)),
    question === "respond" && before && say("justResponded", (time - before.time).toFixed(1)),
  ];
}

function chances(question, opinions) {
  const parts = ["by_ear", "by_words"]
    .filter((source) => opinions[source])
    .map((source) => say(source, percent(CHANCES[question](opinions[source]))));
  return parts.length && say(`chance.${question}`, parts.join(say("comma")));
}
