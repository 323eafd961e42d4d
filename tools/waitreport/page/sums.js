/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The tables' figures for a selection, summed from the journals by the command's rules: what the
 * window's edge cuts gives it its time, and counts only if it begins there.
 */
/* global report, tables, journals, chosen, hasSelection, selectedLanes, boundName, cached, isWait,
   threadTrack, timesWithin */
/* exported eachSelected, selectedTable, windowOf, NO_ROOM */

const NO_ROOM = 'The page had no room for the single entries, so this is of the whole recording. ' +
  'The command gives it for the selection.';

/** The bits of a call's first value, as files.h has them. */
const CALL = { counts: 1, failed: 2, boundsShift: 2, waitBoundsShift: 5, nameUnit: 256 };

function windowOf() {
  return chosen.time.length ? chosen.time : [-Infinity, Infinity];
}

/**
 * @param {Journal} journal
 * @param {(index: number, start: number, end: number, lane: typeof lanes[0]) => void} take
 */
function eachSelected(journal, take, among = selectedLanes()) {
  const [from, to] = windowOf();
  const { offsets, start, end } = journal;

  for (const lane of among) {
    for (let i = offsets[lane.number]; i < offsets[lane.number + 1]; i++) {
      if (start[i] < to && (end[i] > from || start[i] >= from)) {
        take(i, Math.max(start[i], from), Math.min(end[i], to), lane);
      }
    }
  }
}

function newSum() {
  return { lengths: [], total: 0, max: 0, bounds: 0, errors: 0, waited: 0, waitBounds: 0, bytes: 0, cut: 0 };
}

function addLength(sum, length, counts, bounds) {
  if (counts) {
    sum.lengths.push(length);
  }
  sum.total += length;
  sum.max = Math.max(sum.max, length);
  sum.bounds |= bounds;
}

/** Of more than 64 values, the command gives the middle of a bucket, as in stats.c. */
function percentile(sorted, max, share) {
  const rank = Math.max(Math.ceil(sorted.length * share / 100), 1);
  const value = sorted[rank - 1] || 0;
  const width = 2 ** Math.max(Math.floor(Math.log2(value)) - 5, 0);

  if (sorted.length <= 64 || (rank === sorted.length && value === max)) {
    return value;
  }
  return Math.min(Math.max(value - value % width + Math.floor(width / 2), sorted[0]), max);
}

function figuresOf(sum) {
  const sorted = Float64Array.from(sum.lengths).sort();

  return { total_ns: sum.total, max_ns: sum.max, bound: boundName(sum.bounds),
    p50_ns: percentile(sorted, sum.max, 50), p99_ns: percentile(sorted, sum.max, 99) };
}

/** `sums` are by the rows' "entry". Those of rows that the page lacks are in its total alone. */
function tableFrom(whole, sums, update) {
  const rows = whole.rows.filter((row) => sums.has(row.entry))
    .map((row) => ({ ...row, ...update(row, sums.get(row.entry)) }));

  return { rows: rows.sort((a, b) => b.total_ns - a.total_ns), left_out: sums.size - rows.length,
    total: Array.from(sums.values()).reduce((total, sum) => total + sum.total, 0) };
}

function waitedWithin(lane, start, end) {
  return timesWithin(threadTrack(lane), start, end)
    .reduce((sum, time, state) => sum + (isWait(report.states[state]) ? time : 0), 0);
}

/** `entryOf` gives the row of a call, or 0. */
function sumCalls(entryOf) {
  const { calls } = journals;
  const [flags, unwaited, bytes] = calls.values;
  const sums = new Map();

  eachSelected(calls, (i, start, end, lane) => {
    const entry = entryOf(i);

    if (!entry) {
      return;
    }

    const sum = sums.get(entry) || cached(sums, entry, newSum);
    const bits = flags[i] % CALL.nameUnit;
    const begins = start === calls.start[i];

    addLength(sum, end - start, begins && bits & CALL.counts, bits >> CALL.boundsShift & 7);
    sum.errors += begins && bits & CALL.failed ? 1 : 0;
    sum.bytes += begins ? bytes[i] : 0;
    sum.waitBounds |= bits >> CALL.waitBoundsShift;
    if (unwaited[i]) {
      sum.waited += begins && end === calls.end[i] ? end - start - unwaited[i] + 1
        : waitedWithin(lane, start, end);
    }
  });
  return sums;
}

/** By pid, and under null for all: how long the selected threads lived within the window. */
function lifetimes() {
  const [from, to] = windowOf();
  const times = new Map();

  for (const lane of selectedLanes()) {
    for (const key of [null, lane.pid]) {
      times.set(key,
        (times.get(key) || 0) + Math.max(Math.min(lane.end, to) - Math.max(lane.start, from), 0));
    }
  }
  return times;
}

function callTable(whole, entryOf, more) {
  const lives = lifetimes();

  return tableFrom(whole, sumCalls(entryOf), (row, sum) => ({ ...more(row, sum), total_ns: sum.total,
    max_ns: sum.max, bound: boundName(sum.bounds), calls: sum.lengths.length, errors: sum.errors,
    wait_ns: row.wait_ns === null ? null : sum.waited, wait_bound: boundName(sum.waitBounds),
    percent: 100 * sum.total / lives.get(row.pid) || 0 }));
}

function selectedSyscalls() {
  return callTable(tables.syscalls, (i) => Math.floor(journals.calls.values[0][i] / CALL.nameUnit),
    (row, sum) => figuresOf(sum));
}

function selectedFiles() {
  return { ...callTable(tables.files, (i) => journals.calls.item[i],
    (row, sum) => ({ bytes: row.bytes === null ? null : sum.bytes })),
  limit: 'A row’s chain and waker are those of the whole recording.' };
}

function selectedLocks() {
  const { locks } = journals;
  const [counts, bounds, pauses] = locks.values;
  const sums = new Map();

  eachSelected(locks, (i, start, end) => {
    const paused = pauses[i] && Math.round(pauses[i] * (end - start) / (locks.end[i] - locks.start[i]));

    if (locks.item[i]) {
      addLength(cached(sums, locks.item[i], newSum), end - start - paused,
        counts[i] && start === locks.start[i], bounds[i]);
    }
  });
  return { ...tableFrom(tables.locks, sums, (row, sum) =>
    ({ ...figuresOf(sum), count: sum.lengths.length, releaser_wait_ns: null })),
  limit: 'What a holder did meanwhile is what it did most in the whole recording.' };
}

function histogramOf(lengths) {
  const counts = [];

  for (const length of lengths) {
    const power = length && Math.floor(Math.log2(length)) + 1;

    counts[power] = (counts[power] || 0) + 1;
  }
  return counts;
}

/** A request counts whole, where it begins. */
function selectedRequests() {
  const { requests } = journals;
  const sums = new Map();
  const order = ['served', 'sent', 'turn'];

  eachSelected(requests, (i, start) => {
    if (requests.item[i] && start === requests.start[i]) {
      const sum = sums.get(requests.item[i]) || cached(sums, requests.item[i], newSum);
      const [length, isCut] = [requests.end[i] - start, requests.values[0][i]];

      sum.bounds = length < sum.max ? sum.bounds : isCut ? 4 : 1;
      sum.cut += isCut;
      addLength(sum, length, !isCut, 0);
    }
  });

  const table = tableFrom(tables.requests, sums, (row, sum) => ({ ...figuresOf(sum), cut: sum.cut,
    count: sum.lengths.length, histogram: histogramOf(sum.lengths),
    ...sum.lengths.length ? {} : { p50_ns: null, p99_ns: null } }));

  table.rows.sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
  return { ...table, limit: 'The causes are those of the whole recording.' };
}

/** @returns {Table} */
function selectedTable(name) {
  const [journal, sum] = { syscalls: ['calls', selectedSyscalls], files: ['calls', selectedFiles],
    locks: ['locks', selectedLocks], requests: ['requests', selectedRequests] }[name];

  if (!hasSelection() || tables[name].missing) {
    return tables[name];
  }
  return journals[journal] ? sum() : { ...tables[name], limit: NO_ROOM };
}
