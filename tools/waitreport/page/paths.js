/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which critical path the selection asks for, and its parts and findings within the window. */
/* global report, lanes, paths, journals, chosen, selectedLanes, selectedPids, eachSelected, windowOf,
   cached, duration, BOUNDS, boundName, NO_ROOM */
/* exported pathSource, selectedPath */

/** As the command does: a process's main thread if there is one, and then the one that lived longest. */
function pickThread() {
  const [from, to] = windowOf();
  const life = (lane) => Math.max(Math.min(lane.end, to) - Math.max(lane.start, from), 0);
  const isMain = (lane) => Number(lane.pid === lane.tid && life(lane) > 0);

  return selectedLanes().sort((a, b) => isMain(b) - isMain(a) || life(b) - life(a))[0];
}

/**
 * The `path`, the `journal` with its stretches, and the lanes `among` which those are. It `isStandIn`
 * if the page lacks the selected thread's own.
 */
function pathSource() {
  const program = { path: paths[0], journal: journals.path, among: lanes, isStandIn: false };

  if (!chosen.tids.length) {
    return program;
  }
  if (paths[0].busiest >= 0 && selectedPids().length) {
    return { ...program, among: selectedLanes() };
  }

  const lane = pickThread();
  const own = lane && report.recordings === 1 && paths.find((path) => path.lane === lane.number);

  return own ? { ...program, path: own, journal: journals.paths, among: [lane] }
    : { ...program, isStandIn: true };
}

function sumParts({ path, journal, among, isStandIn }) {
  const tids = new Set(chosen.tids);
  const sums = new Map();

  eachSelected(journal, (i, start, end) => {
    const part = path.parts.rows[journal.item[i] - 1];

    if (isStandIn && !(part && tids.has(part.tid))) {
      return;
    }

    // Samples split running time by chain, which a stretch does not tell.
    const sum = cached(sums, journal.item[i], () => ({ ...part, total_ns: 0, count: 0, throttled_ns: 0,
      callchain: part && part.state !== 'running' ? part.callchain : 0 }));

    sum.total_ns += end - start;
    sum.count++;
    sum.throttled_ns +=
      Math.round(journal.values[0][i] * (end - start) / (journal.end[i] - journal.start[i]));
  }, among);

  const all = Array.from(sums.values()).sort((a, b) => b.total_ns - a.total_ns);
  const rows = all.filter((row) => row.entry);

  return { rows, left_out: all.length - rows.length,
    total: all.reduce((sum, row) => sum + row.total_ns, 0) };
}

/** The command has put the parts in groups, and written a sentence for each. */
function sumFindings(path, parts) {
  const sums = new Map();

  for (const part of parts.rows) {
    for (const [group, time] of [[part.group, part.total_ns - part.throttled_ns],
      [part.throttled_group, part.throttled_ns]]) {
      const sum = cached(sums, group, () => ({ total: 0, bounds: 0 }));

      sum.total += time;
      sum.bounds |= BOUNDS[part.bound];
    }
  }
  return path.findings.filter(({ group }) => group && sums.has(group) && sums.get(group).total)
    .map((finding) => {
      const { total, bounds } = sums.get(finding.group);

      return { ...finding, total_ns: total, percent: 100 * total / parts.total, bound: boundName(bounds),
        details: '' };
    }).sort((a, b) => b.total_ns - a.total_ns);
}

/** @returns {{lead: string, of: string, findings: Row[], parts: Table}} */
function selectedPath() {
  const source = pathSource();
  const { path, journal, among, isStandIn } = source;
  const deadlocks = paths[0].findings.filter(({ kind }) => kind === 'deadlock');
  const isAsWritten = !chosen.time.length && !isStandIn && (path !== paths[0] || among === lanes);

  if (isAsWritten || !journal) {
    return { ...path, findings: path === paths[0] ? path.findings : [...deadlocks, ...path.findings],
      parts: isAsWritten ? path.parts : { ...path.parts, limit: NO_ROOM } };
  }

  const parts = sumParts(source);

  return { of: path.of, findings: [...deadlocks, ...sumFindings(path, parts)],
    lead: `${isStandIn ? 'The selected threads on the path' : 'The path'} of ${path.of}: ` +
      `${duration(parts.total)} in the selection`,
    parts: { ...parts, limit: isStandIn && 'The page has no room for the selected thread’s own path, so ' +
      'this is the selection’s part in the program’s. The command gives its own.' } };
}
