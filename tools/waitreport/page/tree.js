/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The flame graph's tree. A node is the rows whose paths share its steps, and its children are
 * found only when they are looked at. A step is a thread, a state or a site.
 */
/* global report, plain, cached */
/* exported growTree, childrenOf, descend, labelsOf, markMatches */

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

/** Gives the root. A `shape` has i if it is inverted, s if it is by state, and k with the kernel. */
function growTree(rows, shape) {
  const threads = new Map();
  const chains = new Map();
  const framesShown = (frames) => {
    const shown = frames.filter((site) => shape.includes('k') || site.kind !== 'kernel');

    return shape.includes('i') ? shown.reverse() : shown;
  };

  return nodeOf(ALL, null, rows.map((row) => {
    const thread = cached(threads, row.who, () => ({ label: row.who, kind: 'thread' }));
    const frames = cached(chains, row.frames, () => framesShown(row.frames));
    const split = shape.includes('s') ? [stateSteps[row.state]] : [];
    const path = shape.includes('i') ? split.concat(frames, thread) : [thread].concat(split, frames);

    return { ...row, path, matches: false };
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

/** The node that some labels lead to, or the last one on the way that is there. */
function descend(root, labels) {
  let node = root;

  for (const label of labels) {
    const child = childrenOf(node).find(({ step }) => step.label === label);

    if (!child) {
      break;
    }
    node = child;
  }
  return node;
}

function labelsOf(node) {
  return node.parent ? [...labelsOf(node.parent), node.step.label] : [];
}

/** Mark the rows with a function or a thread that has `words` in its name. Gives a test for steps. */
function markMatches(root, words) {
  const wanted = words.trim().toLowerCase();
  const verdicts = new Map();
  const matches = (step) => wanted !== '' && step !== ALL && step.kind !== 'state-name' &&
    cached(verdicts, step, () => plain(step.label).toLowerCase().includes(wanted));

  for (const row of root.rows) {
    row.matches = wanted !== '' && row.path.some(matches);
  }
  return matches;
}
