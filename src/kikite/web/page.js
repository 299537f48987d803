// The page of `kikite serve`: its state, and what the user can do to it.

import { Api } from "./api.js";
import { labelOf } from "./explanation.js";
import { GLOSSARY } from "./glossary.js";
import { Inspector, byId } from "./inspector.js";
import { addTexts, switchLanguage } from "./language.js";
import { Microphone } from "./microphone.js";
import { Problem } from "./problem.js";
import { Recording } from "./recording.js";
import { Session } from "./session.js";
import { Story } from "./story.js";
import { TEXTS } from "./texts.js";
import { emptyTrack } from "./track.js";
import { MAIN_ACTIONS, render } from "./view.js";

const SHOWN_MS = 1600;
const DOUBLE_PRESS_MS = 500;

const state = {
  // connecting, then offline, insecure, locked or idle;
  // from idle: asking (for the microphone), starting, listening or paused, finishing, idle.
  phase: "connecting",
  // What went wrong, until the next start; and what is wrong with a session that goes on.
  problem: null,
  trouble: null,
  recogniser: null,
  // Of the recording that the timeline shows.
  progress: null,
};

addTexts(GLOSSARY);
addTexts(TEXTS);
const api = new Api();
const inspector = new Inspector(emptyTrack());
const story = new Story(byId("story"));
const { timeline } = inspector;
let session = null;
/** Counts starts and cancellations, so that a source that opens too late is let go. */
let attempts = 0;
let pressedAt = -Infinity;
let faceTimer;

function update(changes = {}) {
  const wasHearing = ["listening", "paused"].includes(state.phase);
  Object.assign(state, changes);
  if (state.phase === "idle" && state.problem?.text === "tokenRefused") state.phase = "locked";
  if (wasHearing && ["finishing", "idle"].includes(state.phase)) timeline.showAll();
  render(state);
}

/** A session's way to the page. The last result stays until `begin`. */
const stage = {
  update,
  refresh: () => inspector.refresh(),
  settings() {
    const { profile, register, frequency } = byId("settings");
    return { profile: profile.value, register: register.value, frequency: frequency.valueAsNumber };
  },
  begin(track, progress) {
    story.clear();
    inspector.show(track);
    update({ progress });
  },
  hear(level) {
    byId("face").style.setProperty("--level", level.toFixed(2));
    timeline.moveTo(timeline.track.duration);
  },
  addWord: (word) => story.addWord(word),
  addEvent(event) {
    const label = labelOf(event, timeline.track);
    story.addEvent(event, label, () => inspector.select(event));
    Object.assign(byId("face"), { textContent: label, className: `face ${event.kind}` });
    clearTimeout(faceTimer);
    faceTimer = setTimeout(() => Object.assign(byId("face"), { textContent: "", className: "face" }), SHOWN_MS);
  },
};

async function introduce() {
  try {
    const { profiles, recogniser, records } = await api.about();
    byId("recorded").hidden = !records;
    byId("privacy").hidden = records;
    listProfiles(profiles);
    byId("token").value = "";
    const wasAsked = state.phase !== "connecting";
    update({ phase: isSecureContext ? "idle" : "insecure", problem: null, recogniser });
    if (wasAsked) byId("talk").focus();
  } catch (error) {
    const problem = Problem.from(error);
    if (problem.text !== "tokenRefused") update({ phase: "offline", problem });
    else update({ phase: "locked", problem: api.token ? problem : null });
  }
}

function listProfiles(names) {
  const select = byId("settings").profile;
  const chosen = select.value || "listening";
  select.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
  for (const option of select.options) option.dataset.text = option.value;
}

/** A file that can't be played leaves a running session, and the last result, as they are. */
async function start(file) {
  if (!MAIN_ACTIONS[state.phase]) return;
  const attempt = ++attempts;
  if (!file) {
    session?.end();
    update({ phase: "asking", problem: null });
  }
  try {
    const source = await (file ? Recording.open(file) : Microphone.open());
    if (attempt !== attempts) return source.close();
    session?.end();
    update({ phase: "starting", problem: null });
    session = new Session(source, stage);
    session.start(api);
  } catch (error) {
    if (attempt !== attempts) return;
    update({ phase: state.phase === "asking" ? "idle" : state.phase, problem: Problem.from(error) });
  }
}

function stop() {
  attempts++;
  if (state.phase === "asking") update({ phase: "idle" });
  else session.stop();
}

byId("talk").onclick = ({ detail, timeStamp }) => {
  const starts = MAIN_ACTIONS[state.phase] === "talk";
  // The second press on Stop would land on Start, and replace the result.
  if (detail > 1 || (starts && timeStamp - pressedAt < DOUBLE_PRESS_MS)) return;
  if (starts) return start();
  pressedAt = timeStamp;
  stop();
};
byId("pause").onclick = () => (state.phase === "paused" ? session.play() : session.pause());
byId("retry").onclick = introduce;
byId("choose").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => {
  if (target.files[0]) start(target.files[0]);
  target.value = "";
};
byId("language").onclick = () => {
  switchLanguage();
  inspector.refresh();
  update();
};
byId("settings").oninput = () => (byId("factor").textContent = `× ${stage.settings().frequency}`);
byId("settings").onchange = () => session?.configure();
byId("unlock").onsubmit = (event) => {
  event.preventDefault();
  api.token = byId("token").value.trim();
  introduce();
};
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", name === "dragover");
    if (name === "drop" && event.dataTransfer.files[0]) start(event.dataTransfer.files[0]);
  });
}

update();
introduce();
