// What was heard and decided, in order of time: the data that the timeline draws.

export const PEAKS_PER_S = 50;
/** Times are rounded to this. */
export const TICK_S = 0.001;

export function emptyTrack() {
  return {
    duration: 0,
    // From 0 to 255; null where there is no recording.
    peaks: [],
    peaksPerSecond: PEAKS_PER_S,
    words: [],
    scores: [],
    events: [],
    // Each pause appears again when its words come, and when it ends.
    pauses: [],
    // For a response that has no clip of its own, the one that is played.
    clips: {},
    // The report of a recorded call also has `waits`, `asides` and `changes`: see call.js.
  };
}

/** The index of the first of the sorted `items` whose `key` is at least `time`. */
export function firstFrom(items, key, time) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle][key] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function between(items, key, from, to) {
  return items.slice(firstFrom(items, key, from), firstFrom(items, key, to));
}

export function latestBy(items, key, time) {
  return items[firstFrom(items, key, time + TICK_S) - 1];
}

export function insert(items, key, item) {
  items.splice(firstFrom(items, key, item[key] + 1e-6), 0, item);
}

export function clockTime(seconds, decimals = 0) {
  const rounded = Number(seconds.toFixed(decimals));
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  return `${Math.floor(rounded / 60)}:${rest}`;
}
