/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The rows of the flame graph: time by thread, state and call chain. The command has summed them
 * for the whole recording, and they are summed here for a selection.
 */
/* global report, texts, lanes, kinds, wakers, journals, framesOf, isWait, cached, hasSelection,
   eachSelected, threadName, BOUNDS */
/* exported flameRows */

const MERGED = { label: '[merged spans]', kind: 'remark' };
/** More than a page has kinds. */
const WAKER_UNIT = 65536;
const remarks = new Map();

/** What --by calls a thread that had this name. */
function groupName(lane, comm, leaders) {
  const name = comm || lane.comm;

  return [threadName(name, lane.tid), `${leaders.get(lane.pid) || name} (pid ${lane.pid})`,
    name][report.flame.grouping];
}

function framesFor(kind, { waker, wakerChain }) {
  const own = kind.isMerged && kind.state !== 'running' ? [MERGED] : framesOf(kind.chain);

  return waker ? [...framesOf(wakerChain),
    cached(remarks, waker, () => ({ label: `[woken by ${waker}]`, kind: 'remark' })), ...own] : own;
}

/** By lane, and then by kind and waker: [total, count]. */
function sumSpans() {
  const { spans } = journals;
  const { has_wakers: hasWakers, is_wall: isWall } = report.flame;
  const shown = kinds.map((kind) => isWall || isWait(kind.state));
  const all = lanes.map(() => new Map());

  eachSelected(spans, (i, start, end, lane) => {
    if (shown[spans.item[i]]) {
      const key = spans.item[i] + (hasWakers ? spans.values[0][i] * WAKER_UNIT : 0);
      const sum = all[lane.number].get(key) || cached(all[lane.number], key, () => [0, 0]);

      sum[0] += end - start;
      sum[1] += spans.values[1][i] || 1;
    }
  });
  return all;
}

/** A thread's running time is shared out by the weights of its CPU samples. */
function spreadRunning(all) {
  const { ticks } = journals;
  const weights = new Map();

  eachSelected(ticks, (i, start, end, lane) => {
    const byKind = cached(weights, lane.number, () => new Map());

    byKind.set(ticks.item[i], (byKind.get(ticks.item[i]) || 0) + ticks.values[0][i]);
  });
  for (const [lane, byKind] of weights) {
    const running = Array.from(all[lane]).filter(([key]) => kinds[key] && kinds[key].state === 'running');
    let time = running.reduce((sum, [, [total]]) => sum + total, 0);
    let weight = Array.from(byKind.values()).reduce((sum, each) => sum + each, 0);

    running.forEach(([key]) => all[lane].delete(key));
    for (const [kind, each] of byKind) {
      const share = Math.round(time * each / weight);

      all[lane].set(kind, [share, 0]);
      time -= share;
      weight -= each;
    }
  }
}

function rowsOfSpans() {
  const all = sumSpans();
  const leaders = new Map(lanes.filter((lane) => lane.pid === lane.tid).map((lane) => [lane.pid, lane.comm]));
  const chains = new Map();

  if (report.flame.is_wall && journals.ticks) {
    spreadRunning(all);
  }
  return lanes.flatMap((lane) => Array.from(all[lane.number], ([key, [total, count]]) => {
    const kind = kinds[key % WAKER_UNIT];

    return { who: groupName(lane, kind.comm, leaders), state: kind.place, bounds: kind.bounds, total,
      waits: isWait(kind.state) ? count : 0,
      frames: cached(chains, key, () => framesFor(kind, wakers[Math.floor(key / WAKER_UNIT)])) };
  }));
}

/** @param {Table} parts Those of the selected path. */
function flameRows(parts) {
  const chains = new Map();
  const frames = (chain) => cached(chains, chain, () => framesOf(chain));

  if (!hasSelection()) {
    return report.flame.rows.map(([who, state, bounds, chain, total, waits]) =>
      ({ who: texts[who], state, bounds, frames: frames(chain), total, waits }));
  }
  return report.view !== 'why' ? rowsOfSpans() : parts.rows.map((part) => ({ who: part.comm,
    state: report.states.indexOf(part.state), bounds: BOUNDS[part.bound], frames: frames(part.callchain),
    total: part.total_ns, waits: isWait(part.state) ? part.count : 0 }));
}
