/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The flame graph's tree. A node is the rows whose paths share its steps, and its children are
 * found only when they are looked at. A step is a thread, a state or a site.
 */
/* global report, texts, framesOf, plain */
/* exported growTree, childrenOf, markMatches */

const ALL = { label: 'all', kind: 'thread' };
const stateSteps = report.states.map((label) => ({ label, kind: 'state-name' }));

function nodeOf(step, parent, rows) {
  const node = { step, parent, rows, depth: parent ? parent.depth + 1 : 0, children: null,
    total: 0, waits: 0, bounds: 0, times: report.states.map(() => 0) };

  for (const row of rows) {
    node.total += row.total;
    node.waits += row.waits;
    node.bounds |= row.bounds;
    node.times[row.state] += row.total;
  }
  return node;
}

function cached(map, key, create) {
  if (!map.has(key)) {
    map.set(key, create());
  }
  return map.get(key);
}

/** Gives the root. */
function growTree({ inverted, byState, withKernel }) {
  const threads = new Map();
  const chains = new Map();
  const framesShown = (chain) => {
    const frames = framesOf(chain).filter((site) => withKernel || site.kind !== 'kernel');

    return inverted ? frames.reverse() : frames;
  };

  return nodeOf(ALL, null, report.flame.rows.map(([who, state, bounds, chain, total, waits]) => {
    const thread = cached(threads, who, () => ({ label: texts[who], kind: 'thread' }));
    const frames = cached(chains, chain, () => framesShown(chain));
    const split = byState ? [stateSteps[state]] : [];
    const path = inverted ? split.concat(frames, thread) : [thread].concat(split, frames);

    return { path, state, bounds, total, waits, matches: false };
  }));
}

/** Largest first. */
function childrenOf(node) {
  if (!node.children) {
    const groups = new Map();

    for (const row of node.rows) {
      if (node.depth < row.path.length) {
        cached(groups, row.path[node.depth], () => []).push(row);
      }
    }
    node.children = Array.from(groups, ([step, rows]) => nodeOf(step, node, rows))
      .sort((a, b) => b.total - a.total);
  }
  return node.children;
}

/** Mark the rows with a step that has `words` in it, in any case. Gives a test for steps. */
function markMatches(root, words) {
  const wanted = words.toLowerCase();
  const verdicts = new Map();
  const matches = (step) => wanted !== '' && step !== ALL &&
    cached(verdicts, step, () => plain(step.label).toLowerCase().includes(wanted));

  for (const row of root.rows) {
    row.matches = wanted !== '' && row.path.some(matches);
  }
  return matches;
}
