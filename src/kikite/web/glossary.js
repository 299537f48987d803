// The texts that the report and the live page share: names, reasons and the guide.

export const GLOSSARY = {
  otherLanguage: ["日本語", "English"],
  space: [" ", ""],
  comma: [", ", "、"],

  profile: ["Profile", "場面"],
  chat: ["Chat", "雑談"],
  interview: ["Interview", "インタビュー"],
  listening: ["Listening", "傾聴"],
  register: ["Register", "ことばづかい"],
  polite: ["Polite (はい)", "丁寧（はい）"],
  casual: ["Casual (うん)", "気軽（うん）"],
  frequency: ["Frequency", "頻度"],
  noRecording: ["There is no recording to play.", "再生できる録音はありません。"],
  voiceCredit: [
    "The responses are synthetic: HTS voice Mei, Nagoya Institute of Technology, CC BY 3.0.",
    "応答は合成音声です（HTS Voice「Mei」、名古屋工業大学、CC BY 3.0）。",
  ],

  timeline: ["Decisions, audio, words and scores over time", "判断・音声・ことば・スコアの時間変化"],
  zoomIn: ["Zoom in", "拡大"],
  zoomOut: ["Zoom out", "縮小"],
  showAll: ["Whole", "全体"],
  follow: ["Follow", "現在位置"],
  "lane.events": ["DECISIONS", "判断"],
  "lane.audio": ["AUDIO", "音声"],
  "lane.words": ["WORDS", "ことば"],
  "lane.listening": ["RESPOND?", "応答するか"],
  "lane.turn": ["TURN OVER?", "話し終えたか"],
  trp: ["could take", "交替できる"],
  shift: ["does take", "交替する"],

  aizuchi: ["aizuchi", "あいづち"],
  response: ["response", "応答"],
  take_turn: ["take turn", "話者交替"],
  yield_turn: ["yield turn", "発話を譲る"],
  user_backchannel: ["keep talking", "話し続ける"],
  prepare: ["prepare", "返答の準備"],
  resume: ["resume", "準備の取り消し"],
  held_back: ["held back", "見送り"],

  previous: ["Previous decision", "前の判断"],
  next: ["Next decision", "次の判断"],
  why: ["Why?", "判断の理由"],
  selectOne: [
    "Select a decision, or a ring where Kikite held back, to see why.",
    "判断や、見送った位置の丸印を選ぶと、理由が表示されます。",
  ],
  lastWords: ["After 「{}」.", "「{}」のあと。"],
  otherReason: ["The listener gave the reason “{}”.", "理由は「{}」です。"],
  "chance.turn": ["The chance that the turn was over: {}.", "話し終えた確率は、{}。"],
  "chance.respond": ["The chance that a listener would respond here: {}.", "聞き手がここで応じる確率は、{}。"],
  by_ear: ["{} by ear", "音から {}"],
  by_words: ["{} by the words", "ことばから {}"],
  sure: ["It was {} sure.", "確信度は {} でした。"],
  noWordsYet: ["The last words had not arrived by then.", "その時点では、最後のことばはまだ届いていませんでした。"],
  lateWords: ["The words came only after the pause.", "ことばが届いたのは、ポーズが終わったあとでした。"],
  waited: ["It waited {} s into the silence.", "沈黙を {} 秒待ちました。"],
  lowBar: [
    "A low chance can be enough: the profile, the frequency, a finished sentence and long unanswered talk all lower the bar.",
    "場面や頻度の設定、文の終わり、応じていない時間の長さによっては、低い確率でも応じます。",
  ],
  notTaken: [
    "But the silence ended after {} s, before the wait for the turn was over.",
    "ただし、交替までの待ち時間が過ぎる前に、沈黙が {} 秒で終わりました。",
  ],
  lasted: ["The silence lasted {} s.", "沈黙は {} 秒でした。"],
  justResponded: [
    "It had responded {} s before, and keeps its responses apart.",
    "{} 秒前にも応じており、応答どうしは間隔をあけます。",
  ],
  standIn: [
    "A repeat of the speaker's words has no clip, so 「{}」 is played in its place.",
    "繰り返し応答には音声がないため、代わりに「{}」を再生します。",
  ],

  "aizuchi.pause": [
    "The speaker paused, so Kikite showed that it was listening.",
    "ポーズがあったので、聞いていることを伝えました。",
  ],
  "aizuchi.boundary": [
    "The speaker had talked a while with no response, and reached a clear boundary, so Kikite didn't wait for a pause.",
    "しばらく応じないまま明確な区切りに来たので、ポーズを待たずにあいづちを打ちました。",
  ],
  "aizuchi.hold": [
    "The speaker asked for a moment, and Kikite agreed to wait.",
    "少し待ってほしいと言われたので、了解を伝えました。",
  ],
  "response.pause": [
    "The speaker made a point and paused, so Kikite reacted without taking the turn.",
    "話がひと区切りついたので、発話権は取らずに反応しました。",
  ],
  "take_turn.finished": ["The speaker seemed to have finished.", "話し終えたと判断しました。"],
  "take_turn.question": ["This was a question or a request.", "質問か依頼だと判断しました。"],
  "take_turn.answer": ["This answered the agent's question.", "エージェントの質問への答えだと判断しました。"],
  "take_turn.long_pause": [
    "The speaker didn't seem finished, but the silence grew long.",
    "話の途中のようでしたが、沈黙が長く続きました。",
  ],
  "take_turn.urgent": ["The words were urgent.", "緊急のことばが聞こえました。"],
  "take_turn.hold_over": [
    "The speaker had wanted time, and it ran out.",
    "考える時間をとって待ちましたが、その時間が過ぎました。",
  ],
  "take_turn.revised": [
    "Late words changed a turn that was already taken.",
    "遅れて届いたことばで、交替済みの発話の内容が変わりました。",
  ],
  "take_turn.no_words": [
    "There was speech, but the recogniser gave no words for it.",
    "声は聞こえましたが、音声認識からことばが届きませんでした。",
  ],
  "take_turn.silence": [
    "With no recogniser, the sound and the silence ended the turn.",
    "音声認識がないため、音と沈黙から話の終わりを判断しました。",
  ],
  "take_turn.requested": ["The program asked for the turn to end.", "プログラムから交替を指示されました。"],
  "take_turn.closed": ["The stream ended in the middle of a turn.", "発話の途中で入力が終わりました。"],
  "yield_turn.interruption": [
    "The speaker said more than an aizuchi over the agent, so the agent should stop.",
    "エージェントの発話中に、あいづちではないことばが聞こえたので、発話を止めます。",
  ],
  "yield_turn.long_speech": [
    "The speaker talked over the agent for too long to be giving an aizuchi.",
    "エージェントの発話中に、あいづちにしては長い声が聞こえました。",
  ],
  "yield_turn.revised": [
    "Late words changed the turn that the agent was answering.",
    "遅れて届いたことばで、返答中の発話の内容が変わりました。",
  ],
  "user_backchannel.listening": [
    "The speaker only gave an aizuchi, so the agent goes on.",
    "相手のあいづちなので、エージェントは話し続けます。",
  ],
  "user_backchannel.short_speech": [
    "The sound was as short as an aizuchi, so the agent goes on.",
    "あいづち程度の短い声なので、エージェントは話し続けます。",
  ],
  "prepare.likely": [
    "The turn had probably ended, so the agent could get its answer ready.",
    "話し終えた可能性が高いので、返答の準備を始めます。",
  ],
  "resume.speech": ["The speaker went on after all.", "話がまだ続きました。"],
  "resume.words": ["The words showed that the turn goes on.", "ことばから、話が続くと分かりました。"],
  "resume.dropped": ["Nothing was left to answer.", "答えるべき発話がなくなりました。"],
  "held_back.spoke_again": [
    "A score was high, but the silence ended before Kikite spoke.",
    "スコアは高めでしたが、応じる前に沈黙が終わりました。",
  ],
  "held_back.no_pause": [
    "The words scored high, but Kikite heard no pause to speak in.",
    "ことばのスコアは高めでしたが、応じられるポーズがありませんでした。",
  ],

  guide: ["How to read this", "画面の見方"],
  "guide.aizuchi": [
    "A short sound, such as はい or うん, that says “go on”.",
    "「はい」「うん」など、続きをうながす短いことばです。",
  ],
  "guide.response": [
    "A fuller reaction, such as なるほど or a repeated word. The speaker keeps the turn.",
    "「なるほど」や繰り返しなど、内容への反応です。話し手はそのまま話し続けます。",
  ],
  "guide.take_turn": ["Where an agent would begin its answer.", "エージェントが答えはじめる位置です。"],
  "guide.held_back": [
    "A ring: a score was 50% or more, but Kikite said nothing.",
    "丸印は、スコアが 50% 以上でも何も言わなかった位置です。",
  ],
  "guide.listeningLane": [
    "Going by the words so far, the chances of an aizuchi and of a response, stacked.",
    "そこまでのことばから見た、あいづちと応答の確率を積み上げています。",
  ],
  "guide.turnLane": [
    "Going by the words, the chance that a listener could take the turn (a TRP), and that they do.",
    "ことばから見た、交替できる位置（TRP）である確率と、実際に交替する確率です。",
  ],
  "guide.chat": ["Answers any finished sentence promptly.", "文が終わると、すぐに答えます。"],
  "guide.interview": ["Leaves room to add to an answer.", "答えに付け足せるよう、少し長く待ちます。"],
  "guide.listening": [
    "Responds often, and takes the turn promptly only after a question or a request.",
    "よくあいづちを打ち、すぐに答えるのは質問や依頼のときだけです。",
  ],
};
