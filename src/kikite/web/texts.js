// The texts of the live page alone. Each message says what is wrong, and how to go on.

export const TEXTS = {
  tagline: [
    "Tell it a story in Japanese, and hear when it responds.",
    "日本語で話しかけてください。聞き手があいづちを打ちます。",
  ],
  talk: ["Start talking", "話しはじめる"],
  stop: ["Stop", "止める"],
  cancel: ["Cancel", "やめる"],
  choose: ["Play a recording", "録音を再生"],
  pause: ["Pause", "一時停止"],
  play: ["Resume", "再開"],
  progress: ["Progress of the recording", "再生位置"],
  retry: ["Try again", "再試行"],
  token: ["This server needs its token:", "このサーバーのトークン："],
  unlock: ["Connect", "接続"],
  noWords: ["Words and responses will appear here.", "ことばと応答がここに表示されます。"],
  privacy: [
    "Your voice goes only to this server, which keeps none of it.",
    "音声はこのサーバーにだけ送られ、保存されません。",
  ],
  recorded: ["This server records what you say, and stores it.", "このサーバーは音声を録音し、保存します。"],

  "phase.connecting": ["Connecting to the server…", "サーバーに接続しています…"],
  "phase.offline": ["Not connected.", "接続していません。"],
  "phase.locked": ["Enter the token to begin.", "トークンを入力してください。"],
  "phase.insecure": [
    "Browsers give audio only to HTTPS pages and to localhost. Open this page at one of those.",
    "音声を扱うには、HTTPS か localhost で開いてください。",
  ],
  "phase.idle": [
    "Or drop a recording anywhere. Headphones work best.",
    "録音ファイルのドロップもできます。ヘッドホンがおすすめです。",
  ],
  "phase.asking": [
    "Waiting for the microphone. Answer the browser's question, or play a recording.",
    "マイクの許可を待っています。ブラウザの確認に答えるか、録音を再生してください。",
  ],
  "phase.starting": ["Getting ready…", "準備しています…"],
  "phase.listening": [
    "Listening. “Take turn” marks where an agent would answer.",
    "聞いています。「話者交替」はエージェントが答えはじめる位置です。",
  ],
  "phase.paused": ["Paused. Press Resume to go on.", "一時停止中です。「再開」で続きを再生します。"],
  "phase.finishing": ["Waiting for the last words…", "最後のことばを待っています…"],

  "trouble.stalled": [
    "The server is not answering. Wait for it, or stop and try again.",
    "サーバーが応答していません。しばらく待つか、止めてやり直してください。",
  ],
  "trouble.noAudio": [
    "The browser's audio is not running. Check that speakers or headphones are connected, and start again.",
    "ブラウザの音声が動いていません。スピーカーかヘッドホンの接続を確かめて、やり直してください。",
  ],
  "trouble.silent": [
    "No sound is coming in. Check that the microphone is not muted, or try another recording.",
    "音が入ってきません。マイクのミュートを確かめるか、別の録音をお試しください。",
  ],
  "trouble.behind": [
    "The speech recogniser has fallen behind, so words and turns are late. Pause to let it catch up.",
    "音声認識が遅れているため、ことばと話者交替も遅れます。少し間をおくと追いつきます。",
  ],

  "recogniser.loading": [
    "The speech recogniser is loading. What you say meanwhile is kept for it.",
    "音声認識を読み込んでいます。その間の発話も、あとで認識します。",
  ],
  "recogniser.off": [
    "There is no speech recogniser (--asr none), so Kikite goes by sound alone.",
    "音声認識が使えないため（--asr none）、音だけで判断します。",
  ],
  "recogniser.missing": [
    "There is no speech recogniser, so Kikite goes by sound alone. For words, install the server's asr extra.",
    "音声認識が使えないため、音だけで判断します。使うには、サーバーに asr エクストラを入れてください。",
  ],
  "recogniser.failed": [
    "The speech recogniser failed to load, so Kikite goes by sound alone. The server says: {}",
    "音声認識を読み込めなかったため、音だけで判断します。サーバーからの詳細：{}",
  ],
  "unrecognised.failed": [
    "Some of the speech could not be recognised. Please say it again.",
    "発話の一部を認識できませんでした。もう一度お話しください。",
  ],
  "unrecognised.backlog": [
    "The recogniser was too far behind, and skipped some speech. A smaller --asr model is faster.",
    "音声認識が追いつかず、発話の一部を飛ばしました。--asr に小さいモデルを指定すると速くなります。",
  ],

  microphoneRefused: [
    "The microphone is blocked. Allow it in the browser, or play a recording.",
    "マイクが許可されていません。ブラウザで許可するか、録音を再生してください。",
  ],
  noMicrophone: [
    "There is no microphone. Connect one, or play a recording.",
    "マイクが見つかりません。接続するか、録音を再生してください。",
  ],
  microphoneBusy: [
    "The microphone can't be opened. Close other programs that use it, or play a recording.",
    "マイクを開けません。マイクを使っているアプリを閉じるか、録音を再生してください。",
  ],
  microphoneLost: [
    "The microphone was unplugged or blocked. Check it, and start again.",
    "マイクが外れたか、許可が取り消されました。確かめてから、もう一度はじめてください。",
  ],
  badRecording: [
    "The browser can't play {}. Try WAV, MP3, FLAC, Ogg or M4A.",
    "{} は再生できません。WAV、MP3、FLAC、Ogg、M4A をお試しください。",
  ],
  noSoundTrack: ["{} has no sound. Try another file.", "{} には音が入っていません。別のファイルをお試しください。"],
  damaged: [
    "The recording is damaged at about {}. What came before is shown. Try another copy.",
    "録音が {} 付近で壊れています。そこまでの結果を表示します。別のファイルをお試しください。",
  ],
  tokenRefused: [
    "The server refused this token. It may have changed when the server restarted.",
    "トークンが違います。サーバーの再起動で変わった可能性もあります。",
  ],
  unreachable: [
    "The server doesn't answer. Check that it is running, and try again.",
    "サーバーが応答しません。起動しているか確かめて、やり直してください。",
  ],
  disconnected: [
    "The connection to the server was lost. Start again to reconnect.",
    "サーバーとの接続が切れました。もう一度はじめると再接続します。",
  ],
  shutDown: [
    "The server was shut down. Start again once it is back.",
    "サーバーが停止しました。起動してから、もう一度はじめてください。",
  ],
  full: ["The server is full. Try again in a moment.", "サーバーが混み合っています。少し待ってからお試しください。"],
  refused: [
    "The server refused a request ({}). Try again, or reload the page.",
    "サーバーが要求を受け付けませんでした（{}）。やり直すか、ページを再読み込みしてください。",
  ],
  unexpected: [
    "Something failed in the browser ({}). Reload the page.",
    "ブラウザで問題が起きました（{}）。ページを再読み込みしてください。",
  ],
};
