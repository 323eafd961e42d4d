/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The timeline: which time it shows and what is selected, by mouse and by keyboard. */
/* global report, byId, make, fill, button, onToggle, onKeys, onResize, clamp, showTooltip,
   hideTooltip, duration, counted, plain, itemAt, measure, paintLanes, wakeupOf, laneOfThread, xOf,
   itemLine, itemTooltip, itemDetails, threadName, offsetText */
/* exported showTimeline, refreshTimeline */

const SHORTEST_RANGE = 100;
/** In pixels: how far a click may miss, or slip before it is a drag. */
const SLACK = 3;

const timeline = { lanes: report.timeline.lanes, lanesByThread: new Map(), from: 0, to: 1,
  selected: null, dragged: null, layout: null };
const { from: FIRST_TIME, to: LAST_TIME } = report.timeline;

function refreshTimeline() {
  timeline.layout = measure();
  paintLanes(timeline);
}

function showRange(from, to) {
  const length = clamp(to - from, SHORTEST_RANGE, Math.max(LAST_TIME - FIRST_TIME, SHORTEST_RANGE));
  const isAll = length >= LAST_TIME - FIRST_TIME;

  timeline.from = clamp(from, FIRST_TIME, LAST_TIME - length);
  timeline.to = timeline.from + length;
  fill(byId('range'), isAll ? `Each thread by state, over ${duration(length)}`
    : `${duration(length)}, from ${offsetText(timeline.from)} to ${offsetText(timeline.to)}`);
  byId('zoom-out').disabled = isAll;
  hideTooltip();
  paintLanes(timeline);
}

/** Around the selection, if that is in view. */
function zoomBy(factor, around) {
  const { from, to, selected } = timeline;
  const chosen = selected && (selected.item.start + selected.item.end) / 2;
  const time = around !== undefined ? around
    : selected && chosen > from && chosen < to ? chosen : (from + to) / 2;

  showRange(time - (time - from) * factor, time + (to - time) * factor);
}

function panBy(share) {
  const shift = share * (timeline.to - timeline.from);

  showRange(timeline.from + shift, timeline.to + shift);
}

function timeAt(x) {
  return timeline.from + x / timeline.layout.width * (timeline.to - timeline.from);
}

/** Of a lane's items, the one at `time` or else the nearest. */
function nearest(index, time) {
  const lane = timeline.lanes[index];
  const place = itemAt(lane, time);
  const [before, after] = [lane.items[place - 1], lane.items[place]];

  return { index, item: !after || (before && time - before.end < after.start - time) ? before : after };
}

function itemUnder({ offsetX: x, offsetY: y }) {
  const { axis, lane } = timeline.layout;
  const index = Math.floor((y - axis + byId('lanes-view').scrollTop) / lane);
  const found = y >= axis && index < timeline.lanes.length && nearest(index, timeAt(x));

  return found && xOf(timeline, found.item.start) - SLACK <= x &&
    x <= xOf(timeline, found.item.end) + SLACK ? found : null;
}

/** Where Enter leads: from a wait to its waker, and from the critical path to the thread. */
function onward({ index, item }) {
  const lane = timeline.lanes[index];
  const wakeup = wakeupOf(timeline, lane, item);

  if (lane.is_path && item.span) {
    const place = laneOfThread(timeline, lane.recording, item.span.tid, item.end);

    return place < 0 ? null : { label: 'Go to the thread', ...nearest(place, item.start) };
  }
  return wakeup && { label: 'Go to the waker', ...nearest(wakeup.index, wakeup.time - 1) };
}

function select(selection) {
  const details = byId('details');

  timeline.selected = selection;
  details.hidden = !selection;
  Array.from(byId('lane-names').children).forEach((name, index) =>
    name.classList.toggle('current', Boolean(selection) && index === selection.index));
  fill(byId('timeline-status'));
  if (selection) {
    const { index, item } = selection;
    const next = onward(selection);
    const margin = (item.end - item.start) / 8;

    fill(byId('timeline-status'), ...itemLine(timeline.lanes[index], item));
    fill(details, ...itemDetails(timeline.lanes[index], item, make('div.tools',
      button('Zoom to it', () => showRange(item.start - margin, item.end + margin)),
      next && button(next.label, () => reveal(next)))));
  }
  paintLanes(timeline);
}

/** Select it, and bring it into view. */
function reveal(selection) {
  const view = byId('lanes-view');
  const { axis, lane, height } = timeline.layout;
  const { index, item } = selection;
  const half = (timeline.to - timeline.from) / 2;

  view.focus({ preventScroll: true });
  view.scrollTop = clamp(view.scrollTop, axis + (index + 1) * lane - height, index * lane);
  if (item.end < timeline.from || item.start > timeline.to) {
    showRange(item.start - half, item.start + half);
  }
  select(selection);
}

function moveSelection(lanes, items) {
  if (!timeline.selected) {
    reveal(nearest(0, timeline.from));
    return;
  }

  const { index, item } = timeline.selected;
  const all = timeline.lanes[index].items;
  const middle = (Math.max(item.start, timeline.from) + Math.min(item.end, timeline.to)) / 2;

  reveal(lanes ? nearest(clamp(index + lanes, 0, timeline.lanes.length - 1), middle)
    : { index, item: all[clamp(all.indexOf(item) + items, 0, all.length - 1)] });
}

function resetTimeline() {
  select(null);
  showRange(FIRST_TIME, LAST_TIME);
}

function listenToPointer(canvas) {
  let pressed = null;

  canvas.addEventListener('pointerdown', (event) => {
    if (event.button === 0) {
      pressed = { x: event.offsetX, pans: event.shiftKey };
      canvas.setPointerCapture(event.pointerId);
    }
  });
  canvas.addEventListener('pointermove', (event) => {
    const found = !pressed && itemUnder(event);

    hideTooltip();
    if (found) {
      showTooltip(event, ...itemTooltip(timeline.lanes[found.index], found.item));
    } else if (pressed && pressed.pans) {
      panBy((pressed.x - event.offsetX) / timeline.layout.width);
      pressed.x = event.offsetX;
    } else if (pressed && Math.abs(event.offsetX - pressed.x) > SLACK) {
      timeline.dragged = { from: Math.min(pressed.x, event.offsetX),
        to: Math.max(pressed.x, event.offsetX) };
      paintLanes(timeline);
    }
  });
  canvas.addEventListener('pointerup', (event) => {
    const { dragged } = timeline;

    timeline.dragged = null;
    if (dragged) {
      showRange(timeAt(Math.max(dragged.from, 0)),
        timeAt(Math.min(dragged.to, timeline.layout.width)));
    } else if (pressed && !pressed.pans) {
      select(itemUnder(event));
    }
    pressed = null;
  });
  canvas.addEventListener('pointercancel', () => {
    pressed = timeline.dragged = null;
    paintLanes(timeline);
  });
  canvas.addEventListener('pointerleave', hideTooltip);
}

/** A plain turn of the wheel is left to scroll the page. */
function onWheel(event) {
  if (event.ctrlKey || event.metaKey) {
    zoomBy(Math.exp(clamp(event.deltaY, -40, 40) / 100), timeAt(event.offsetX));
  } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    panBy((event.deltaX || event.deltaY) / timeline.layout.width);
  } else {
    return;
  }
  event.preventDefault();
}

function listenToTimeline() {
  const view = byId('lanes-view');

  listenToPointer(byId('lanes'));
  byId('lanes').addEventListener('wheel', onWheel, { passive: false });
  view.addEventListener('scroll', () => paintLanes(timeline));
  onResize(view, refreshTimeline);
  addEventListener('resize', refreshTimeline);
  onKeys(view, {
    'ArrowUp': () => moveSelection(-1, 0),
    'ArrowDown': () => moveSelection(1, 0),
    'ArrowLeft': (event) => event.shiftKey ? panBy(-0.25) : moveSelection(0, -1),
    'ArrowRight': (event) => event.shiftKey ? panBy(0.25) : moveSelection(0, 1),
    'Enter': () => timeline.selected && reveal(onward(timeline.selected) || timeline.selected),
    'Escape': resetTimeline,
    '+': () => zoomBy(0.5),
    '=': () => zoomBy(0.5),
    '-': () => zoomBy(2),
  });
  onToggle('trace-path', () => paintLanes(timeline));
  byId('zoom-in').addEventListener('click', () => zoomBy(0.5));
  byId('zoom-out').addEventListener('click', () => zoomBy(2));
  byId('timeline-reset').addEventListener('click', resetTimeline);
}

function laneName(lane) {
  const recording = report.recordings > 1 ? `#${lane.recording + 1} ` : '';
  const element = make(lane.is_path || lane.pid === lane.tid ? 'div.leader' : 'div',
    make('span.name', lane.is_path ? 'Critical path' : lane.comm || '[unnamed]'),
    make('span.faint', `${recording}${lane.is_path ? 'of ' : ''}${lane.tid}`));

  element.title = plain(`${threadName(lane.comm, lane.tid)} of pid ${lane.pid}`);
  return element;
}

function limitsText() {
  const { merged, resolution, lanes_left_out: leftOut, timeless } = report.timeline;

  return [
    merged && `To keep this file small, ${counted(merged, 'span')} shorter than ` +
      `${duration(resolution)} are merged with their neighbours, and drawn as stacked shares. ` +
      'A page made with --time or --tid has more detail.',
    leftOut && `Only the busiest threads are drawn; ${leftOut.toLocaleString('en-US')} more are ` +
      'left out.',
    timeless && `${duration(timeless)} of waits was recorded only as sums, and has no place here.`,
  ].filter(Boolean).join(' ');
}

function showTimeline() {
  const { lanes, lanesByThread } = timeline;

  lanes.forEach((lane, index) => {
    const key = `${lane.recording}:${lane.tid}`;

    if (!lane.is_path) {
      lanesByThread.set(key, [...lanesByThread.get(key) || [], index]);
    }
  });
  fill(byId('lane-names'), ...lanes.map(laneName));
  fill(byId('timeline-limits'), limitsText());
  byId('trace-path').hidden = !lanes.some((lane) => lane.is_path);
  byId('trace-path').setAttribute('aria-pressed', report.view === 'why');
  timeline.layout = measure();
  showRange(FIRST_TIME, LAST_TIME);
  if (lanes.length) {
    listenToTimeline();
  }
}
