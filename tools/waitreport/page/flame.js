/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The flame graph: draws the tree from its root down, and zooms, searches and moves in it. */
/* global report, byId, make, fill, paint, stateName, isOn, offerToggle, onKeys, onResize, clamp,
   showTooltip, hideTooltip, duration, bounded, exactly, percent, counted, growTree, childrenOf, descend,
   labelsOf, markMatches, chosen, choose, onChoice, hasSelection, flameRows, copy, plain */
/* exported showFlame, refreshFlame */

/** In pixels: what is narrower is drawn in one crowd with its siblings, and has no text. */
const NARROWEST_FRAME = 3;
const NARROWEST_TEXT = 24;

const SHAPES = { 'invert': 'i', 'by-state': 's', 'kernel': 'k' };

/**
 * `zoomed` fills the width, and `current` is where the keyboard is. `grown` says what the tree was
 * grown from, and `total` is that of all the rows.
 */
const flame = { rows: [], total: 0, grown: '', root: null, zoomed: null, current: null, matches: null,
  nodes: new Map() };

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
      return `light-dark(color-mix(in srgb, var(--${name}) var(--strength), var(--card)),
        color-mix(in srgb, var(--${name}) var(--dark-strength), var(--card))) 0 ${reached}%`;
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

function flippedShapes() {
  return chosen.flipped.filter((id) => id in SHAPES);
}

function drawFlame() {
  const frames = byId('frames');
  const drawing = { fragment: document.createDocumentFragment(), pixels: frames.clientWidth, rows: 0,
    searching: chosen.search.trim() !== '' };

  flame.nodes.clear();
  for (let node = flame.zoomed; node; node = node.parent) {
    drawFrame(drawing, node, 0, 1);
  }
  drawBelow(drawing, flame.zoomed, 0);
  frames.classList.toggle('searching', drawing.searching);
  frames.style.setProperty('--rows', drawing.rows);
  frames.replaceChildren(drawing.fragment);
  byId('flame-reset').disabled = !chosen.zoom.length && !chosen.search && !flippedShapes().length;
  hideTooltip();
}

function shareOf(node) {
  return [`${percent(node.total, flame.total)} of all`,
    node.waits && counted(node.waits, 'wait')].filter(Boolean).join(' · ');
}

function sayNode(node) {
  fill(byId('flame-status'), make('span.name', node.step.label), ': ',
    make('b', bounded(node.total, node.bounds)), ` · ${shareOf(node)}`);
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
      make('div', make('b', bounded(node.total, node.bounds)), ` · ${shareOf(node)}`),
      make('div.faint', exactly(node.total, node.bounds)),
      ...statesOf(node).map(([name, time], _, all) =>
        make('div', stateName(name), all.length > 1 && ` ${duration(time)}`)));
  }
}

function currentShape() {
  return Object.keys(SHAPES).filter(isOn).map((id) => SHAPES[id]).join('');
}

/**
 * A zoom is a shape and the labels that lead to a node in it. Those that were made in other shapes
 * still hold: they pick the rows from which this one is grown.
 */
function splitZooms() {
  const last = chosen.zoom[chosen.zoom.length - 1];

  return last && last[0] === currentShape() ? { outer: chosen.zoom.slice(0, -1), labels: last.slice(1) }
    : { outer: chosen.zoom, labels: [] };
}

function zoomFlame(node, options) {
  const { outer, labels } = splitZooms();

  choose({ zoom: node.parent ? [...outer, [currentShape(), ...labelsOf(node)]] : labels.length ? outer : [] },
    options);
}

/** The graph zooms as far as it must to show the node. */
function moveToFrame(node) {
  const shown = () => byId('frames').querySelector('.current');

  if (!node) {
    return;
  }
  for (const zoomed of [flame.zoomed, node.parent, node]) {
    if (zoomed !== flame.zoomed) {
      zoomFlame(zoomed, { isSmall: true });
    }
    flame.current = node;
    drawFlame();
    if (shown()) {
      break;
    }
  }
  shown().scrollIntoView({ block: 'nearest' });
  sayNode(node);
}

function moveSideways(step) {
  const siblings = flame.current.parent ? childrenOf(flame.current.parent) : [flame.current];

  moveToFrame(siblings[clamp(siblings.indexOf(flame.current) + step, 0, siblings.length - 1)]);
}

function sayMatches() {
  const rows = flame.zoomed.rows.filter((row) => row.matches);
  const total = rows.reduce((sum, row) => sum + row.total, 0);
  const bounds = rows.reduce((bits, row) => bits | row.bounds, 0);
  const within = chosen.zoom.length ? 'the zoom' : 'all';

  if (rows.length) {
    fill(byId('flame-status'), 'Matches: ', make('b', bounded(total, bounds)),
      ` · ${percent(total, flame.zoomed.total)} of ${within} · ${exactly(total, bounds)}`);
  } else {
    fill(byId('flame-status'), `Nothing matches${chosen.zoom.length ? ' within the zoom' : ''}`);
  }
}

function showChoice() {
  const { outer, labels } = splitZooms();
  const grown = JSON.stringify([currentShape(), outer]);

  if (flame.grown !== grown) {
    flame.grown = grown;
    flame.root = growTree(outer.reduce((rows, [shape = '', ...path]) =>
      descend(growTree(rows, shape), path).rows, flame.rows), currentShape());
    if (outer.length) {
      flame.root.step = { label: `all within ${outer.map((zoom) => zoom[zoom.length - 1]).join(', ')}`,
        kind: 'thread' };
    }
  }
  flame.zoomed = flame.current = descend(flame.root, labels);
  flame.matches = markMatches(flame.root, chosen.search);
  byId('search').value = chosen.search;
  drawFlame();
  if (chosen.search.trim()) {
    sayMatches();
  } else {
    sayNode(flame.zoomed);
  }
}

function resetFlame() {
  choose({ zoom: [], search: '', flipped: chosen.flipped.filter((id) => !(id in SHAPES)) });
}

/** The frames that lead to the current one, outermost first. */
function copyChain() {
  const labels = [];

  for (let node = flame.current; node; node = node.parent) {
    if (!['thread', 'state-name'].includes(node.step.kind)) {
      labels[isOn('invert') ? 'push' : 'unshift'](plain(node.step.label).replace(/;/g, ':'));
    }
  }
  copy(labels.join(';') || plain(flame.current.step.label));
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
  Object.keys(SHAPES).forEach(offerToggle);
  byId('flame-reset').addEventListener('click', resetFlame);
  byId('copy-chain').addEventListener('click', copyChain);
  byId('search').addEventListener('input', () => choose({ search: byId('search').value }, { isSmall: true }));
  document.addEventListener('keydown', (event) => {
    if (event.key === '/' && !(event.target instanceof HTMLInputElement)) {
      event.preventDefault();
      byId('search').select();
      byId('search').focus();
    }
  });
}

/** @param {Table} parts Those of the selected path. */
function refreshFlame(parts) {
  const { about, rows_merged: merged } = report.flame;

  flame.rows = flameRows(parts);
  flame.total = flame.rows.reduce((sum, row) => sum + row.total, 0);
  flame.grown = '';
  fill(byId('flame-about'), flame.rows.length ? about : 'No waits to show');
  fill(byId('flame-limits'), merged && !hasSelection() && 'To keep this file small, the ' +
    `${merged.toLocaleString('en-US')} smallest rows of the report are merged into [smaller chains]. ` +
    'Their time is all there, and the command has their chains.');
  showChoice();
}

function showFlame() {
  listenToFlame();
  onChoice(['zoom', 'search', 'flipped'], showChoice);
}
