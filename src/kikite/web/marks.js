// The places that can be explained: each event, and each high score that brought none.

import { callMarks } from "./call.js";
import { TICK_S, between } from "./track.js";

const HIGH = 0.5;
/** A word's time and its pause's, from the recogniser and the voice detector, agree this well. */
const NEAR_S = 0.5;

export const CHANCES = {
  turn: (scores) => scores.shift,
  respond: (scores) => scores.aizuchi + scores.response,
};

export function isHigh(question, opinions) {
  return opinions.some((scores) => scores && CHANCES[question](scores) >= HIGH);
}

export function marksOf(track) {
  const marks = [...track.events, ...heldInPauses(track), ...heldInSpeech(track)];
  return [...marks, ...callMarks(track, marks)].sort((a, b) => a.time - b.time);
}

function heldInPauses({ pauses, events, scores }) {
  return pauses.flatMap((pause) => {
    if (pause.end === null || between(events, "time", pause.start, pause.end + TICK_S).length) return [];
    const late = pause.by_words ? null : between(scores, "time", pause.start, pause.start + NEAR_S)[0];
    return heldBack(pause.start, "spoke_again", [pause.by_ear, pause.by_words, late], { pause, late });
  });
}

function heldInSpeech({ pauses, events, scores }) {
  return scores.flatMap((own) => {
    const near = (items, key) => between(items, key, own.time - NEAR_S, own.time + NEAR_S).length;
    if (near(pauses, "start") || near(events, "time")) return [];
    return heldBack(own.time, "no_pause", [own], { scores: own });
  });
}

function heldBack(time, reason, opinions, evidence) {
  const question = Object.keys(CHANCES).find((name) => isHigh(name, opinions));
  return question ? [{ kind: "held_back", time, reason, question, ...evidence }] : [];
}
