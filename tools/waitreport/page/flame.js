/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The flame graph: draws the tree from its root down, and zooms, searches and moves in it. */
/* global report, byId, make, fill, paint, stateName, isOn, onToggle, onKeys, onResize, clamp,
   showTooltip, hideTooltip, duration, bounded, exactly, percent, counted, growTree, childrenOf,
   markMatches */
/* exported showFlame */

/** In pixels: what is narrower is drawn in one crowd with its siblings, and has no text. */
const NARROWEST_FRAME = 3;
const NARROWEST_TEXT = 24;

/** `zoomed` fills the width, and `current` is where the keyboard is. */
const flame = { root: null, zoomed: null, current: null, matches: null, nodes: new Map() };

function statesOf(node) {
  return report.states.map((name, index) => [name, node.times[index]]).filter(([, time]) => time)
    .sort((a, b) => b[1] - a[1]);
}

function colourFrame(element, node) {
  const states = statesOf(node);
  let reached = 0;

  if (node.step.kind === 'thread' || !states.length) {
    return;
  }
  paint(element, states[0][0]);
  if (states.length > 1) {
    element.style.backgroundImage = `linear-gradient(90deg, ${states.map(([name, time]) => {
      reached += 100 * time / node.total;
      return `color-mix(in srgb, var(--${name}) var(--strength), var(--card)) 0 ${reached}%`;
    })})`;
  }
}

/** `left` and `width` are shares of the whole width. */
function addFrame(drawing, node, element, { depth, left, width }) {
  element.style.left = `${100 * left}%`;
  element.style.width = `${100 * width}%`;
  element.style.setProperty('--depth', depth);
  colourFrame(element, node);
  drawing.rows = Math.max(drawing.rows, depth + 1);
  drawing.fragment.append(element);
  flame.nodes.set(element, node);
}

function drawFrame(drawing, node, left, width) {
  const isHeading = node.step.kind === 'thread' || node.step.kind === 'state-name';
  const pixels = width * drawing.pixels;
  const element = make(`div.frame.${node.step.kind}`, pixels >= NARROWEST_TEXT && node.step.label,
    isHeading && pixels >= 7 * node.step.label.length + 80 &&
      `  ${bounded(node.total, node.bounds)}`);

  element.classList.toggle('above', node.depth < flame.zoomed.depth);
  element.classList.toggle('current', node === flame.current);
  if (drawing.searching) {
    element.classList.toggle('match', flame.matches(node.step));
    element.classList.toggle('leads', node.rows.some((row) => row.matches));
  }
  addFrame(drawing, node, element, { depth: node.depth, left, width });
}

function drawBelow(drawing, node, start) {
  const children = childrenOf(node);
  let left = start;

  for (const [index, child] of children.entries()) {
    const width = child.total / flame.zoomed.total;

    if (!(width * drawing.pixels >= NARROWEST_FRAME)) {
      const rest = children.slice(index).reduce((sum, other) => sum + other.total, 0) /
        flame.zoomed.total;

      if (rest * drawing.pixels >= 1) {
        addFrame(drawing, node, make('div.frame.crowd'), { depth: child.depth, left, width: rest });
      }
      return;
    }
    drawFrame(drawing, child, left, width);
    drawBelow(drawing, child, left);
    left += width;
  }
}

function drawFlame() {
  const frames = byId('frames');
  const drawing = { fragment: document.createDocumentFragment(), pixels: frames.clientWidth, rows: 0,
    searching: byId('search').value !== '' };

  flame.nodes.clear();
  for (let node = flame.zoomed; node; node = node.parent) {
    drawFrame(drawing, node, 0, 1);
  }
  drawBelow(drawing, flame.zoomed, 0);
  frames.classList.toggle('searching', drawing.searching);
  frames.style.setProperty('--rows', drawing.rows);
  frames.replaceChildren(drawing.fragment);
  byId('flame-reset').disabled = flame.zoomed === flame.root && !drawing.searching;
  hideTooltip();
}

function figuresOf(node) {
  return [`${percent(node.total, flame.root.total)} of all`,
    node.waits && counted(node.waits, 'wait')].filter(Boolean).join(' · ');
}

function sayNode(node) {
  fill(byId('flame-status'), make('span.name', node.step.label), ': ',
    make('b', bounded(node.total, node.bounds)), ` · ${figuresOf(node)}`);
}

function describeFrame(event) {
  const node = flame.nodes.get(event.target);

  if (!node) {
    hideTooltip();
  } else if (event.target.classList.contains('crowd')) {
    showTooltip(event, 'Frames too narrow to draw; click to zoom in on their parent');
  } else {
    showTooltip(event, make('div.name', make('b', node.step.label)),
      node.step.binary && make('div.name.faint', node.step.binary),
      make('div', make('b', bounded(node.total, node.bounds)), ` · ${figuresOf(node)}`),
      make('div.faint', exactly(node.total, node.bounds)),
      ...statesOf(node).map(([name, time], _, all) =>
        make('div', stateName(name), all.length > 1 && ` ${duration(time)}`)));
  }
}

function zoomFlame(node) {
  flame.zoomed = flame.current = node;
  drawFlame();
  sayNode(node);
}

/** The graph zooms as far as it must to show the node. */
function moveToFrame(node) {
  if (!node) {
    return;
  }
  flame.current = node;
  for (const zoomed of [flame.zoomed, node.parent, node]) {
    flame.zoomed = zoomed;
    drawFlame();
    if (byId('frames').querySelector('.current')) {
      break;
    }
  }
  byId('frames').querySelector('.current').scrollIntoView({ block: 'nearest' });
  sayNode(node);
}

function moveSideways(step) {
  const siblings = flame.current.parent ? childrenOf(flame.current.parent) : [flame.current];

  moveToFrame(siblings[clamp(siblings.indexOf(flame.current) + step, 0, siblings.length - 1)]);
}

function search() {
  const words = byId('search').value;

  flame.matches = markMatches(flame.root, words);
  drawFlame();

  const rows = flame.root.rows.filter((row) => row.matches);
  const total = rows.reduce((sum, row) => sum + row.total, 0);
  const bounds = rows.reduce((bits, row) => bits | row.bounds, 0);

  if (!words) {
    sayNode(flame.zoomed);
  } else if (rows.length) {
    fill(byId('flame-status'), 'Matches: ', make('b', bounded(total, bounds)),
      ` · ${percent(total, flame.root.total)} of all · ${exactly(total, bounds)}`);
  } else {
    fill(byId('flame-status'), 'Nothing matches');
  }
}

function resetFlame() {
  byId('search').value = '';
  flame.zoomed = flame.current = flame.root;
  search();
}

function regrow() {
  flame.root = growTree({ inverted: isOn('invert'), byState: isOn('by-state'),
    withKernel: isOn('kernel') });
  flame.zoomed = flame.current = flame.root;
  search();
}

function listenToFlame() {
  const view = byId('flame-view');

  view.addEventListener('click', (event) => {
    if (flame.nodes.has(event.target)) {
      zoomFlame(flame.nodes.get(event.target));
    }
  });
  view.addEventListener('mousemove', describeFrame);
  view.addEventListener('mouseleave', hideTooltip);
  onKeys(view, {
    ArrowUp: () => moveToFrame(flame.current.parent),
    ArrowDown: () => moveToFrame(childrenOf(flame.current)[0]),
    ArrowLeft: () => moveSideways(-1),
    ArrowRight: () => moveSideways(1),
    Enter: () => zoomFlame(flame.current),
    Escape: resetFlame,
  });
  onResize(view, drawFlame);
  for (const id of ['invert', 'by-state', 'kernel']) {
    onToggle(id, regrow);
  }
  byId('flame-reset').addEventListener('click', resetFlame);
  byId('search').addEventListener('input', search);
  document.addEventListener('keydown', (event) => {
    if (event.key === '/' && event.target !== byId('search')) {
      event.preventDefault();
      byId('search').select();
      byId('search').focus();
    }
  });
}

function showFlame() {
  const { about, rows, rows_merged: merged } = report.flame;

  fill(byId('flame-about'), rows.length ? about : 'No waits to show');
  fill(byId('flame-limits'), merged && `To keep this file small, the ${merged.toLocaleString('en-US')} ` +
    'smallest rows of the report are merged into [smaller chains]. Their time is all there.');
  regrow();
  listenToFlame();
}
