// The page of `kikite listen --report`.

import { CALL_TEXTS } from "./call.js";
import { explain, labelOf } from "./explanation.js";
import { GLOSSARY } from "./glossary.js";
import { Inspector, byId } from "./inspector.js";
import { addTexts, switchLanguage, translate } from "./language.js";
import { clockTime } from "./track.js";

/** Early enough to hear what led to an event. */
const LEAD_S = 2;

addTexts(GLOSSARY);
addTexts(CALL_TEXTS);
translate();
const track = JSON.parse(byId("track").textContent);
track.peaks &&= Uint8Array.from(atob(track.peaks), (character) => character.charCodeAt(0));

const player = document.querySelector("audio");
const inspector = new Inspector(track, seek);
const { timeline } = inspector;

function seek(time) {
  time = Math.min(Math.max(time, 0), track.duration);
  if (player) player.currentTime = time;
  timeline.moveTo(time);
}

function keepUp() {
  timeline.moveTo(player.currentTime);
  if (!player.paused) requestAnimationFrame(keepUp);
}

player?.addEventListener("play", () => {
  timeline.follow();
  keepUp();
});
player?.addEventListener("seeked", () => timeline.moveTo(player.currentTime));
byId("language").onclick = () => {
  switchLanguage();
  inspector.refresh();
  listCall();
};
byId("story").querySelectorAll("button").forEach((chip, index) => {
  const event = track.events[index];
  chip.textContent = labelOf(event, track);
  chip.onclick = () => goTo(event);
});
listCall();

function goTo(mark) {
  seek(mark.time - LEAD_S);
  inspector.select(mark);
  if (player && !player.paused) timeline.follow();
}

function listCall() {
  const listed = timeline.marks.filter(({ kind }) => kind === "set_aside" || kind === "changed");
  const rows = listed.map((mark) => {
    const [row, chip] = ["p", "button"].map((name) => document.createElement(name));
    Object.assign(chip, { className: "said", onclick: () => goTo(mark) });
    chip.textContent = `${clockTime(mark.time, 1)} ${labelOf(mark, track)}`;
    row.append(chip, explain(mark, track));
    return row;
  });
  byId("call").replaceChildren(byId("call").firstChild, ...rows);
  byId("call").hidden = !rows.length;
}
