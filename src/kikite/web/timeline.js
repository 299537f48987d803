// The timeline of the report and of the live page. It draws only what is in view, so an hour costs
// no more than a minute.

import { labelOf } from "./explanation.js";
import { say } from "./language.js";
import { clockTime, firstFrom } from "./track.js";

const USUAL_PX_PER_S = 90;
/** How far beside a mark a finger may land. */
const REACH_PX = 14;
const LANE_HEIGHTS = { events: 70, audio: 72, words: 58, listening: 64, turn: 64 };
const HEADING_PX = 22;
const RULER_PX = 24;
const OVERVIEW_PX = 22;
const TICKS_S = [0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600];
const RINGS = ["held_back", "waiting"];
// Each lane of scores shows two: [the one behind, the one in front], as [name, colour].
const SERIES = {
  listening: [["aizuchi", "aizuchi"], ["response", "response"]],
  turn: [["trp", "trp"], ["shift", "take_turn"]],
};

export class Timeline {
  /** Events and places where it held back, in order of time; and the one that is explained. */
  marks = [];
  selected;
  /** "playhead" keeps that in view, "whole" fits the track, and "free" stays where the user put it. */
  #view = "playhead";
  #flags = [];

  /** `track` may grow; call `moveTo` when it has. */
  constructor(canvas, track, { onSeek, onPick }) {
    Object.assign(this, { canvas, track, onSeek, onPick });
    this.pen = canvas.getContext("2d");
    this.pxPerSecond = USUAL_PX_PER_S;
    this.left = 0;
    this.now = 0;
    this.lanes = Object.keys(LANE_HEIGHTS).filter((lane) => lane !== "audio" || track.peaks);
    this.lanesPx = this.lanes.reduce((sum, lane) => sum + HEADING_PX + LANE_HEIGHTS[lane], 0);
    canvas.style.height = `${this.lanesPx + RULER_PX + OVERVIEW_PX}px`;
    new ResizeObserver(() => this.moveTo(this.now)).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
    this.#takeInput();
  }

  get span() {
    return this.canvas.clientWidth / this.pxPerSecond;
  }

  show(track) {
    Object.assign(this, { track, now: 0, left: 0, selected: undefined });
    this.follow();
  }

  /** Move the playhead. */
  moveTo(time) {
    this.now = time;
    if (this.#view === "playhead") {
      if (time < this.left || time > this.left + this.span + 1) this.left = time - this.span / 2;
      else this.left = Math.max(this.left, time - 0.8 * this.span);
    }
    this.redraw();
  }

  follow() {
    if (this.#view === "whole") this.pxPerSecond = USUAL_PX_PER_S;
    this.#view = "playhead";
    this.moveTo(this.now);
  }

  showAll() {
    this.#view = "whole";
    this.redraw();
  }

  select(mark) {
    this.selected = mark;
    const inView = this.left <= mark.time && mark.time < this.left + this.span;
    if (this.#view !== "whole") this.#scrollTo(inView ? this.left : mark.time - this.span / 2);
  }

  zoom(factor) {
    const anchor = Math.min(Math.max(this.selected?.time ?? this.now, this.left), this.left + this.span);
    const px = this.#x(anchor);
    this.pxPerSecond = Math.min(400, Math.max(Math.min(8, this.#scaleOfWhole()), this.pxPerSecond * factor));
    this.left = anchor - px / this.pxPerSecond;
    if (this.#view === "whole") this.#view = "free";
    this.redraw();
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.#draw();
    });
  }

  #scrollTo(left) {
    this.left = left;
    this.#view = "free";
    this.redraw();
  }

  #scaleOfWhole() {
    return Math.min(USUAL_PX_PER_S, Math.max(this.canvas.clientWidth - REACH_PX, 1) / this.#end());
  }

  #takeInput() {
    const { canvas } = this;
    let drag = null;
    const scrub = ({ offsetX }) => this.#scrollTo((offsetX / canvas.clientWidth) * this.#length() - this.span / 2);
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      const overview = event.offsetY > this.lanesPx + RULER_PX;
      drag = { x: event.offsetX, left: this.left, overview, moved: false };
      if (overview) scrub(event);
    };
    canvas.onpointermove = (event) => {
      if (!drag) canvas.style.cursor = this.#markAt(event) ? "pointer" : "";
      else if (drag.overview) scrub(event);
      else if ((drag.moved ||= Math.abs(event.offsetX - drag.x) > 4)) {
        this.#scrollTo(drag.left - (event.offsetX - drag.x) / this.pxPerSecond);
      }
    };
    canvas.onpointerup = (event) => {
      if (drag && !drag.moved && !drag.overview) {
        const mark = this.#markAt(event);
        this.onSeek(this.#time(event.offsetX));
        if (mark) this.onPick(mark);
      }
      drag = null;
    };
    canvas.onpointercancel = () => (drag = null);
    canvas.onwheel = (event) => {
      if (event.ctrlKey) this.zoom(Math.exp(-event.deltaY / 300));
      else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
        this.#scrollTo(this.left + event.deltaX / this.pxPerSecond);
      } else return;
      event.preventDefault();
    };
    canvas.onkeydown = (event) => {
      const step = { ArrowLeft: -0.25, ArrowRight: 0.25 }[event.key];
      if (step) this.#scrollTo(this.left + step * this.span);
    };
  }

  /** The mark whose flag is under the pointer, or else the nearest within reach. */
  #markAt({ offsetX: x, offsetY: y }) {
    const flag = this.#flags.find((own) => own.left <= x && x <= own.right && own.top <= y && y <= own.top + 24);
    const distance = (mark) => Math.abs(this.#x(mark.time) - x);
    const near = this.marks.filter((mark) => distance(mark) <= REACH_PX);
    return flag?.mark ?? near.sort((a, b) => distance(a) - distance(b))[0];
  }

  #x(time) {
    return (time - this.left) * this.pxPerSecond;
  }

  #time(x) {
    return this.left + x / this.pxPerSecond;
  }

  /** The last decision may come after the recording has ended. */
  #end() {
    return Math.max(this.track.duration, this.marks.at(-1)?.time ?? 0);
  }

  #length() {
    return Math.max(this.#end() + 0.2 * this.span, this.span);
  }

  #inView(items, key) {
    // What began a little earlier may reach into view.
    const first = Math.max(0, firstFrom(items, key, this.left - 3) - 1);
    return items.slice(first, firstFrom(items, key, this.left + this.span + 1));
  }

  #colour(name) {
    return this.colours.getPropertyValue(`--${name}`) || this.colours.getPropertyValue("--muted");
  }

  #box(colour, x, y, width, height, radius = 0, alpha = 1) {
    const { pen } = this;
    pen.fillStyle = this.#colour(colour);
    pen.globalAlpha = alpha;
    pen.beginPath();
    pen.roundRect(x, y, width, height, radius);
    pen.fill();
    pen.globalAlpha = 1;
  }

  #text(colour, text, x, y, maxWidth) {
    this.pen.fillStyle = this.#colour(colour);
    this.pen.fillText(text, x, y, maxWidth);
    return this.pen.measureText(text).width;
  }

  #font(style) {
    this.pen.font = `${style} ${this.colours.fontFamily}`;
  }

  #draw() {
    const { canvas, pen } = this;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.textBaseline = "middle";
    this.colours = getComputedStyle(canvas);
    if (this.#view === "whole") Object.assign(this, { left: 0, pxPerSecond: this.#scaleOfWhole() });
    this.left = Math.max(0, Math.min(this.left, this.#length() - this.span));
    this.#drawRuler();
    let top = 0;
    for (const lane of this.lanes) {
      const [y, height] = [top + HEADING_PX, LANE_HEIGHTS[lane] - 6];
      if (lane === "events") this.#drawMarks(y, height);
      else if (lane === "audio") this.#drawAudio(y, height);
      else if (lane === "words") this.#drawWords(y, height);
      else this.#drawScores(SERIES[lane], y, height);
      this.#drawHeading(lane, top);
      top += HEADING_PX + LANE_HEIGHTS[lane];
      this.#box("line", 0, top, canvas.clientWidth, 1);
    }
    this.#box("ink", this.#x(this.now) - 1, 0, 2, this.lanesPx, 0, 0.75);
    this.#drawOverview(this.lanesPx + RULER_PX);
  }

  #drawHeading(lane, top) {
    // Over the lines of the events, which would strike it through.
    this.#box("card", 0, top + 5, this.canvas.clientWidth, 15, 0, 0.8);
    this.#font("600 11px");
    let x = 12 + this.#text("muted", say(`lane.${lane}`), 12, top + 13) + 16;
    this.#font("11px");
    for (const [name, colour] of SERIES[lane] ?? []) {
      this.#box(colour, x, top + 8, 9, 9, 2);
      x += 26 + this.#text("muted", say(name), x + 13, top + 13);
    }
  }

  #drawRuler() {
    const step = TICKS_S.find((seconds) => seconds * this.pxPerSecond >= 70) ?? TICKS_S.at(-1);
    this.#font("11px");
    for (let tick = Math.floor(this.left / step); tick * step < this.left + this.span; tick++) {
      const x = this.#x(tick * step);
      this.#box("line", x, 0, 1, this.lanesPx + 6, 0, 0.5);
      const label = clockTime(tick * step, step < 1 ? 1 : 0);
      const fits = x > -4 && x + 4 + this.pen.measureText(label).width < this.canvas.clientWidth;
      if (fits) this.#text("muted", label, x + 4, this.lanesPx + 13);
    }
  }

  #drawMarks(y, height) {
    this.#font("600 13px");
    this.#flags = [];
    if (this.selected) this.#box(this.selected.kind, this.#x(this.selected.time) - 7, 0, 14, this.lanesPx, 0, 0.2);
    const marks = this.#inView(this.marks, "time");
    const events = marks.filter((mark) => !RINGS.includes(mark.kind));
    for (const { kind, time } of events) this.#box(kind, this.#x(time) - 0.75, y, 1.5, this.lanesPx - y, 0, 0.55);
    // Rings and dots have a row of their own, where no flag can cover them.
    const spot = (colour, { time }, radius) =>
      this.#box(colour, this.#x(time) - radius, y + height - 2 - radius, 2 * radius, 2 * radius, radius);
    for (const ring of marks.filter((mark) => RINGS.includes(mark.kind))) {
      spot("muted", ring, 5);
      spot("card", ring, 3);
    }
    // Where flags crowd, the selected one and the turns get the room.
    const rank = (mark) => (mark === this.selected ? 0 : mark.text ? 2 : 1);
    for (const event of events.sort((a, b) => rank(a) - rank(b))) {
      if (!this.#drawFlag(event, [y, y + 26])) spot(event.kind, event, 4);
    }
  }

  /** Gives whether there was room for it. */
  #drawFlag(mark, rows) {
    const [x, text] = [this.#x(mark.time), labelOf(mark, this.track)];
    const width = this.pen.measureText(text).width + 18;
    if (x > this.canvas.clientWidth) return false;
    // At the edge it points back, so that it can be read.
    const pointsBack = x + width > this.canvas.clientWidth;
    const left = pointsBack ? x + 0.75 - width : x - 0.75;
    const right = left + width;
    const isFree = (row) => !this.#flags.some((flag) => flag.top === row && flag.left < right && left < flag.right);
    const top = rows.find(isFree);
    if (top === undefined) return false;
    this.#flags.push({ mark, left, right, top });
    this.#box(mark.kind, left, top, width, 24, pointsBack ? [12, 0, 0, 12] : [0, 12, 12, 0]);
    this.#text("card", text, left + (pointsBack ? 11 : 7), top + 12.5);
    return true;
  }

  #drawAudio(y, height) {
    const { peaks, peaksPerSecond } = this.track;
    const stepPx = 3;
    const perBar = (peaksPerSecond * stepPx) / this.pxPerSecond;
    // Bars are tied to the recording, not to the view, or they would shimmer as it scrolls.
    const first = Math.floor((this.left * peaksPerSecond) / perBar);
    for (let bar = first; bar <= first + this.canvas.clientWidth / stepPx + 1; bar++) {
      const from = Math.floor(bar * perBar);
      if (from >= peaks.length) break;
      const peak = Math.max(...peaks.slice(from, Math.max(from + 1, (bar + 1) * perBar)));
      const size = Math.max(1, (peak / 255) * height);
      this.#box("wave", this.#x((bar * perBar) / peaksPerSecond), y + (height - size) / 2, 2, size);
    }
  }

  #drawWords(y, height) {
    this.#font("13px");
    const taken = [-Infinity, -Infinity];
    for (const word of this.#inView(this.track.words, "start")) {
      const x = this.#x(word.start);
      const timePx = Math.max(2, this.#x(word.end) - x - 1.5);
      const text = word.text.replace(/[、。]$/, "");
      const textPx = Math.max(timePx, 0.8 * this.pen.measureText(text).width + 6);
      // A word too long for its time pushes the next to the second row; with no room, it is a bar.
      const row = this.pxPerSecond < 25 ? -1 : taken.findIndex((end) => end <= x + 1);
      const colour = word.other ? "trp" : "word";
      if (row < 0) {
        this.#box(colour, x, y + height, timePx, 4, 2);
        continue;
      }
      const top = y + (row * height) / 2;
      this.#box(colour, x, top, textPx, 24, 5);
      this.#text("ink", text, x + 3, top + 12.5, textPx - 6);
      taken[row] = x + textPx;
    }
  }

  #drawScores([behind, front], y, height) {
    // Aizuchi and response are classes of one choice, so they stack; shift is a part of TRP.
    const stacked = behind[0] === "aizuchi";
    const width = Math.min(10, Math.max(2, this.pxPerSecond / 9));
    for (const scores of this.#inView(this.track.scores, "time")) {
      const x = this.#x(scores.time) - width;
      const frontPx = scores[front[0]] * height;
      const behindPx = scores[behind[0]] * height + (stacked ? frontPx : 0);
      this.#box("word", x, y, width, height, 2, 0.55);
      this.#box(behind[1], x, y + height - behindPx, width, behindPx, [2, 2, 0, 0]);
      this.#box(front[1], x, y + height - frontPx, width, frontPx);
    }
  }

  #drawOverview(y) {
    const width = this.canvas.clientWidth;
    const scale = width / this.#length();
    this.#box("word", 0, y, width, OVERVIEW_PX, 0, 0.6);
    this.#box("wave", this.left * scale, y, Math.max(4, this.span * scale), OVERVIEW_PX, 4, 0.35);
    let drawnAt = -Infinity;
    for (const event of this.track.events) {
      if (event.time * scale - drawnAt < 3) continue;
      drawnAt = event.time * scale;
      this.#box(event.kind, drawnAt - 1, y + 5, 2, OVERVIEW_PX - 10);
    }
    this.#box("ink", this.now * scale - 1, y, 2, OVERVIEW_PX);
  }
}
