/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The report, unpacked. report.d.ts says how it is packed. Times are nanoseconds. */
/* exported report, texts, framesOf, callersOf, isWait, isAsleep, lanes, kinds, wakers, tables, paths,
   cached */

/** @type {PageData} */
const report = JSON.parse(document.getElementById('data').textContent);
const texts = report.texts;

const sites = report.sites.map(([label, binary, kind]) =>
  ({ label: texts[label], binary: texts[binary], kind }));

/** A chain's sites, outermost first. */
function framesOf(chain) {
  const frames = [];

  for (let at = chain; at; at = report.frames[2 * at - 2]) {
    frames.push(sites[report.frames[2 * at - 1]]);
  }
  return frames.reverse();
}

/** A chain in brief, from the program's own innermost function out. */
function callersOf(chain) {
  const frames = framesOf(chain).reverse();
  const names = [
    frames.filter((site) => site.kind === 'own'),
    frames.filter((site) => site.kind === 'runtime'),
    frames.filter((site) => !site.label.includes('schedule')),
    frames,
  ].find((some) => some.length) || [];
  const labels = names.map((site) => site.label);

  return labels.slice(0, Math.min(3, labels.indexOf('main') + 1 || 3)).join(' ← ');
}

function isWait(state) {
  return state !== 'running' && state !== 'unknown';
}

function isAsleep(state) {
  return isWait(state) && state !== 'runqueue' && state !== 'preempted';
}

function cached(map, key, create) {
  if (!map.has(key)) {
    map.set(key, create());
  }
  return map.get(key);
}

/** The threads. One with a tid of -1 stands for a program, or for the threads that had no room. */
const lanes = report.timeline.lanes.map(([comm, pid, tid, recording, start, end], number) =>
  ({ number, comm: texts[comm], pid, tid, recording, start, end }));

/** Entries number these two from 1. */
const kinds = [[0, 0, 0, 0, 0, 0, 0], ...report.timeline.kinds].map(
  ([comm, state, bounds, ending, syscall, chain, isMerged]) => ({ comm: texts[comm], place: state,
    state: report.states[state], bounds, ending: report.endings[ending], syscall: texts[syscall], chain,
    isMerged }));
const wakers = [[0, -1, 0], ...report.timeline.wakers].map(([name, tid, chain]) =>
  ({ waker: texts[name], wakerTid: tid, wakerChain: chain }));

/**
 * @param {PackedTable} packed
 * @returns {Table}
 */
function unpackTable(packed, columns = packed.columns) {
  const names = Object.keys(columns || {});

  return { ...packed, rows: (packed.rows || []).map((cells) => Object.fromEntries(names.map((name, i) =>
    [name, columns[name] && cells[i] !== null ? texts[cells[i]] : cells[i]]))) };
}

const tables = Object.fromEntries(Object.entries(report.tables).map(([name, packed]) =>
  [name, unpackTable(packed)]));

/** The program's critical path, and then those of single threads. */
const paths = report.paths.map((path) => ({ ...path,
  findings: unpackTable(path.findings, report.paths[0].findings.columns).rows,
  parts: unpackTable(path.parts, report.paths[0].parts.columns) }));
