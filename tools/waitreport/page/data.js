/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The report, unpacked. data.c says how it is packed. Times are nanoseconds. */
/* exported report, texts, framesOf, callersOf, isAsleep, itemAt */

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

function isAsleep(state) {
  return !['running', 'unknown', 'runqueue', 'preempted'].includes(state);
}

const spans = report.spans.map(([comm, tid, state, bounds, ending, syscall, chain, waker, wakerTid,
  wakerChain, via]) => ({
  comm: texts[comm],
  tid,
  state: report.states[state],
  bounds,
  ending: report.endings[ending],
  syscall: texts[syscall],
  chain,
  waker: texts[waker],
  wakerTid,
  wakerChain,
  via: texts[via],
}));

/** An item has a `span`; or it is a blend of `count` spans, with `times` as [state, time] pairs. */
function unpackItems(packed) {
  let now = 0;

  return packed.map((numbers) => {
    const start = now + numbers[0];
    const times = [];

    now = start + numbers[1];
    if (numbers.length === 3) {
      return { start, end: now, span: spans[numbers[2]] };
    }
    for (let i = 4; i < numbers.length; i += 2) {
      times.push([report.states[numbers[i]], numbers[i + 1]]);
    }
    return { start, end: now, count: numbers[2], bounds: numbers[3], times };
  });
}

for (const lane of report.timeline.lanes) {
  lane.items = unpackItems(lane.items);
}

/** The place of a lane's first item that ends after `time`; its length if there is none. */
function itemAt(lane, time) {
  let [low, high] = [0, lane.items.length];

  while (low < high) {
    const middle = (low + high) >> 1;

    if (lane.items[middle].end > time) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}
