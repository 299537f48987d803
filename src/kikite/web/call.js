// What only a recorded call has: waits, words that were set aside, and decisions that changed.

import { say, sayReason } from "./language.js";
import { TICK_S, clockTime, latestBy } from "./track.js";

/** `others` are the marks that there are already. A wait that has none gets a ring. */
export function callMarks({ waits = [], asides = [], changes = [] }, others) {
  const explained = new Set(others.map((mark) => waitAt(mark.time, waits)));
  return [
    ...waits.filter((wait) => !explained.has(wait)).map((wait) => ({ kind: "waiting", time: wait.start })),
    ...asides.map(({ time, text, reason }) => ({ kind: "set_aside", time, words: text, reason })),
    ...changes.map((change) => ({ kind: "changed", ...change })),
  ];
}

function waitAt(time, waits) {
  const wait = latestBy(waits, "start", time);
  return wait && time <= wait.end + TICK_S ? wait : undefined;
}

/** Sentences about the wait in which a mark lies, if it lies in one. */
export function whyItWaited({ kind, time }, { waits = [] }) {
  const wait = waitAt(time, waits);
  if (!wait) return [];
  const reason = sayReason("wait", wait.for_words ? "words" : wait.reason);
  const cut = !wait.ran_out && say("waitCut", (wait.end - wait.start).toFixed(2));
  return [kind !== "take_turn" && say("waitWas", wait.wait.toFixed(2)), reason, cut];
}

function told(where, event) {
  if (!event) return [say(where, say("noEvent"))];
  return [say(where, `${clockTime(event.time, 2)} ${event.text || say(event.kind)}`), sayReason(event.kind, event.reason)];
}

/** For each kind of mark above, its whole explanation. */
export const CALL_GROUNDS = {
  waiting: whyItWaited,
  set_aside: ({ words, reason }) => [say("asideWords", words), say(`set_aside.${reason}`)],
  changed: ({ recorded, replayed }) => [...told("inCall", recorded), ...told("inReplay", replayed)],
};

export const CALL_TEXTS = {
  waiting: ["waited", "待機"],
  set_aside: ["set aside", "除外"],
  changed: ["changed", "変化"],
  patience: ["Patience", "待ち時間の倍率"],
  callList: [
    "Words that were set aside, and decisions that differ from the call's. Nobody reacts to those in a replay.",
    "除外したことばと、通話時と異なる判断です。再生では、話し手もエージェントもその違いに反応しません。",
  ],
  waitWas: ["The wait for the turn was {} s.", "交替までの待ち時間は {} 秒でした。"],
  waitCut: ["The silence ended after {} s.", "沈黙は {} 秒で終わりました。"],
  "wait.words": ["It was set by the recogniser, whose words were still to come.", "音声認識のことばが届くのを待ったためです。"],
  "wait.finished": ["That is the wait after a finished sentence.", "言い終えた文のあとの待ち時間です。"],
  "wait.question": ["That is the wait after a question or a request.", "質問や依頼のあとの待ち時間です。"],
  "wait.answer": ["That is the wait after an answer.", "質問への答えのあとの待ち時間です。"],
  "wait.long_pause": ["That is the wait after unfinished speech.", "話の途中と判断したときの待ち時間です。"],
  "wait.urgent": ["That is the wait after urgent words.", "緊急のことばのあとの待ち時間です。"],
  "wait.hold_over": ["The speaker had wanted time.", "話し手が時間を求めていたためです。"],
  "wait.revised": ["Late words had changed a turn.", "遅れて届いたことばで、発話の内容が変わったためです。"],
  "wait.silence": ["With no recogniser, it went by the sound.", "音声認識がないため、音から判断しました。"],
  asideWords: ["「{}」 went into no turn.", "「{}」は発話に含めませんでした。"],
  "set_aside.backchannel": ["It was an aizuchi, said while the agent talked.", "エージェントの発話中のあいづちでした。"],
  "set_aside.echo": ["It was the agent's own voice.", "エージェント自身の声の反響でした。"],
  "set_aside.no_sound": ["There was too little sound for those words.", "そのことばに見合う音がありませんでした。"],
  "set_aside.repeat": ["The recogniser had sent it before.", "音声認識から同じ結果が再び届きました。"],
  "set_aside.withdrawn": ["The recogniser took it back.", "音声認識が取り消しました。"],
  "set_aside.cleared": ["The program cleared the turn.", "プログラムが発話を破棄しました。"],
  inCall: ["In the call: {}.", "通話では、{}。"],
  inReplay: ["In this replay: {}.", "この再生では、{}。"],
  noEvent: ["nothing", "なし"],
};
