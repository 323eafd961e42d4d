/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A track is what one row of the timeline draws: a thread's spans, or the stretches of a path. */
/* global report, kinds, wakers, journals, tables, cached, BOUNDS */
/* exported threadTrack, pathTrack, requestTrack, entryAt, timesWithin */

/** A track has sums for blocks of this many entries, so that any stretch of it is summed quickly. */
const BLOCK = 32;
const threadTracks = new Map();

function entriesOf({ offsets, start, end }, lane) {
  return { start, end, first: offsets[lane.number] || 0, last: offsets[lane.number + 1] || 0 };
}

/** @returns {Track} */
function threadTrack(lane) {
  const { item, values } = journals.spans;

  return cached(threadTracks, lane, () => ({
    ...entriesOf(journals.spans, lane),
    stateOf: (i) => kinds[item[i]].place,
    spanOf: (i) => ({ ...kinds[item[i]], ...wakers[values[0][i]], comm: kinds[item[i]].comm || lane.comm,
      tid: lane.tid, merged: kinds[item[i]].isMerged && (values[1][i] || 1) }),
  }));
}

/**
 * @param {Row} row
 * @returns {Span}
 */
function spanOfRow({ comm, tid, state, bound, syscall, callchain, waker, via, target }) {
  return { comm, tid, state, bounds: BOUNDS[bound] || BOUNDS.exact, syscall, chain: callchain, waker, via,
    target };
}

/**
 * Of a server's paths, that of its busiest worker. Null if there is none to draw.
 * @returns {Track & {lane: typeof lanes[0]}}
 */
function pathTrack({ path, journal, among }) {
  const has = (lane) => journal && journal.offsets[lane.number + 1] > journal.offsets[lane.number];
  const lane = among.find((each) => each.tid === path.busiest && has(each)) || among.find(has);

  return !lane ? null : { ...entriesOf(journal, lane), lane,
    stateOf: (i) => journal.values[1][i],
    spanOf: (i) => {
      const part = path.parts.rows[journal.item[i] - 1];
      const state = report.states[journal.values[1][i]];

      return part ? spanOfRow({ ...part, callchain: state === 'running' ? 0 : part.callchain })
        : { comm: '', tid: -1, state, bounds: BOUNDS.exact, merged: 1 };
    } };
}

/** @returns {Track} */
function requestTrack(place) {
  const steps = tables.steps.rows.filter((step) => step.row === place);

  return { first: 0, last: steps.length,
    start: Float64Array.from(steps, (step) => step.offset_ns),
    end: Float64Array.from(steps, (step) => step.offset_ns + step.duration_ns),
    stateOf: (i) => report.states.indexOf(steps[i].state),
    spanOf: (i) => spanOfRow(steps[i]) };
}

/**
 * The first entry that ends after `time`; the track's `last` if there is none.
 * @param {Track} track
 */
function entryAt({ end, first, last }, time) {
  let [low, high] = [first, last];

  while (low < high) {
    const middle = (low + high) >> 1;

    if (end[middle] > time) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/** @param {Track} track */
function sumBlocks({ start, end, first, last, stateOf }) {
  const count = report.states.length;
  const sums = new Float64Array((Math.floor((last - first) / BLOCK) + 1) * count);
  const times = new Float64Array(count);

  for (let i = first; i < last; i++) {
    times[stateOf(i)] += end[i] - start[i];
    if ((i + 1 - first) % BLOCK === 0) {
      sums.set(times, (i + 1 - first) / BLOCK * count);
    }
  }
  return sums;
}

/**
 * The time in each state between two moments.
 * @param {Track} track
 */
function timesWithin(track, from, to, times = new Float64Array(report.states.length)) {
  const { start, end, first, last, stateOf } = track;
  const [low, high] = [entryAt(track, from), entryAt(track, to)];

  times.fill(0);
  for (let i = low; i <= high && i < last; i++) {
    if (i > low && (i - first) % BLOCK === 0 && high - i >= BLOCK) {
      const [block, beyond] = [(i - first) / BLOCK, Math.floor((high - first) / BLOCK)];

      track.sums = track.sums || sumBlocks(track);
      for (let state = 0; state < times.length; state++) {
        times[state] += track.sums[beyond * times.length + state] - track.sums[block * times.length + state];
      }
      i = first + beyond * BLOCK - 1;
    } else {
      times[stateOf(i)] += Math.max(Math.min(end[i], to) - Math.max(start[i], from), 0);
    }
  }
  return times;
}
