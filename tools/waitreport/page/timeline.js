/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The timeline, by mouse and by keyboard. The time that it shows is the selection's window. */
/* global report, lanes, byId, make, fill, button, onKeys, onResize, clamp, showTooltip, hideTooltip,
   duration, counted, isWait, chosen, choose, onChoice, offerToggle, threadTrack, entryAt, listRows,
   showNames, toggleThreads, laneOfThread, AXIS, ROW, measure, paintLanes, rowsInView, wakeupOf, xOf,
   entryLine, entryTooltip, entryDetails, offsetText */
/* exported showTimeline, refreshTimeline */

const SHORTEST_RANGE = 100;
/** In pixels: how far a click may miss, or slip before it is a drag. */
const SLACK = 3;
/** In ms: the rest of the page follows a pan or the wheel once that has paused for this long. */
const SETTLING = 200;

const timeline = { rows: [], places: new Map(), first: 0, last: 1, from: 0, to: 1, scrolled: 0,
  picked: null, layout: null, timer: 0 };

function repaint() {
  timeline.scrolled = Math.round(byId('lanes-view').scrollTop);
  paintLanes(timeline);
}

function showRows() {
  repaint();
  showNames(timeline.rows, rowsInView(timeline), timeline.picked && timeline.picked.row);
}

function refreshTimeline() {
  timeline.layout = measure();
  showRows();
}

function setRange(from, to) {
  const { first, last } = timeline;
  const length = Math.round(clamp(to - from, SHORTEST_RANGE, Math.max(last - first, SHORTEST_RANGE)));
  const isAll = length >= last - first;

  timeline.from = Math.round(clamp(from, first, last - length));
  timeline.to = timeline.from + length;
  fill(byId('range'), isAll ? `Each thread by state, over ${duration(length)}`
    : `${duration(length)}, from ${offsetText(timeline.from)} to ${offsetText(timeline.to)}`);
  byId('zoom-out').disabled = isAll;
  hideTooltip();
  return isAll ? [] : [timeline.from, timeline.to];
}

function showRange(from, to) {
  clearTimeout(timeline.timer);
  choose({ time: setRange(from, to) });
}

/** The same as one of many steps. */
function glideTo(from, to) {
  const time = setRange(from, to);

  repaint();
  clearTimeout(timeline.timer);
  timeline.timer = setTimeout(() => choose({ time }), SETTLING);
}

/** Around the picked entry, if that is in view. */
function zoomBy(factor, around) {
  const { from, to, picked } = timeline;
  const middle = picked && (picked.row.track.start[picked.index] + picked.row.track.end[picked.index]) / 2;
  const time = around !== undefined ? around
    : picked && middle > from && middle < to ? middle : (from + to) / 2;

  glideTo(time - (time - from) * factor, time + (to - time) * factor);
}

function panBy(share) {
  const shift = share * (timeline.to - timeline.from);

  glideTo(timeline.from + shift, timeline.to + shift);
}

function timeAt(x) {
  return timeline.from + x / timeline.layout.width * (timeline.to - timeline.from);
}

/** Of a row's entries, the one at `time` or else the nearest. */
function nearest(row, time) {
  const { start, end, first, last } = row.track;
  const after = entryAt(row.track, time);
  const isBefore = after === last || (after > first && time - end[after - 1] < start[after] - time);

  return { row, index: isBefore ? after - 1 : after };
}

function entryUnder({ offsetX: x, offsetY: y }) {
  const row = y >= AXIS && timeline.rows[Math.floor((y - AXIS + timeline.scrolled) / ROW)];
  const found = row && row.track && row.track.first < row.track.last && nearest(row, timeAt(x));

  return found && xOf(timeline, row.track.start[found.index]) - SLACK <= x &&
    x <= xOf(timeline, row.track.end[found.index]) + SLACK ? found : null;
}

function pickText(picked) {
  return picked ? `${picked.row.key}.${picked.index - picked.row.track.first}` : '';
}

/** Where Enter leads: from a wait to its waker, and from a path to the thread. Or why it cannot. */
function onward({ row, index }) {
  const span = row.track.spanOf(index);
  const time = row.track.start[index];
  const wakeup = wakeupOf(row, index);
  const lane = row.isPath ? laneOfThread(row.recording, span.tid, time) : wakeup.lane;
  const track = lane && threadTrack(lane);

  if (lane && track.first < track.last) {
    return { label: row.isPath ? 'Go to the thread' : 'Go to the waker',
      to: nearest({ key: String(lane.number), track }, row.isPath ? time : wakeup.time - 1) };
  }
  if (row.isPath || span.wakerTid > 0) {
    return { reason: `${row.isPath ? 'The thread' : 'The waker'} has no lane: it was not recorded, or the ` +
      'filters leave it out. `waitreport record -a` and `--all` show every thread.' };
  }
  return { reason: span.waker ? `No thread ended this wait: the waker is ${span.waker}.`
    : !isWait(span.state) || span.state === 'preempted' ? 'This is no sleep, so it has no waker.'
      : span.merged ? 'The wakers of merged spans are not kept.'
        : 'Its waker was not recorded. `waitreport record -a` sees timers, devices and other programs.' };
}

function showPicked() {
  const [key, offset] = chosen.pick.split('.');
  const row = timeline.rows[timeline.places.get(key)];
  const index = row && row.track && /^\d+$/.test(offset) && row.track.first + Number(offset);
  const picked = typeof index === 'number' && index < row.track.last ? { row, index } : null;

  timeline.picked = picked;
  byId('details').hidden = !picked;
  byId('no-details').hidden = Boolean(picked);
  fill(byId('timeline-status'), ...picked ? entryLine(picked) : []);
  if (picked) {
    const [start, end] = [row.track.start[index], row.track.end[index]];
    const { label, to, reason } = onward(picked);

    fill(byId('details'), ...entryDetails(picked, make('div.tools',
      button('Zoom to it', () => showRange(start - (end - start) / 8, end + (end - start) / 8)),
      to && button(label, () => reveal(to))),
    reason && isWait(row.track.spanOf(index).state) && make('p.faint', reason)));
  }
}

function bringIntoView() {
  byId('timeline-body').scrollIntoView({ block: 'nearest' });
}

/** Pick it, and bring it into view. */
function reveal({ row, index }) {
  const view = byId('lanes-view');
  const [start, end] = [row.track.start[index], row.track.end[index]];
  const half = (timeline.to - timeline.from) / 2;

  choose({ pick: pickText({ row, index }), find: timeline.places.has(row.key) ? chosen.find : '' },
    { isSmall: true });

  const place = timeline.places.get(row.key);

  view.focus({ preventScroll: true });
  view.scrollTop = clamp(view.scrollTop, AXIS + (place + 1) * ROW - timeline.layout.height, place * ROW);
  bringIntoView();
  if (end < timeline.from || start > timeline.to) {
    glideTo(start - half, start + half);
  }
}

function movePick(rows, entries) {
  const all = timeline.rows.filter(({ track }) => track && track.first < track.last);

  if (!timeline.picked) {
    all.slice(0, 1).forEach((row) => reveal(nearest(row, timeline.from)));
    return;
  }

  const { row, index } = timeline.picked;
  const { start, end, first, last } = row.track;
  const middle = (Math.max(start[index], timeline.from) + Math.min(end[index], timeline.to)) / 2;

  reveal(rows ? nearest(all[clamp(all.indexOf(row) + rows, 0, all.length - 1)], middle)
    : { row, index: clamp(index + entries, first, last - 1) });
}

function goOnward() {
  const { to, reason } = timeline.picked ? onward(timeline.picked) : { to: null, reason: 'Pick a wait.' };

  if (to) {
    reveal(to);
  } else {
    fill(byId('timeline-status'), reason);
  }
}

function resetTimeline() {
  clearTimeout(timeline.timer);
  choose({ pick: '', request: '', find: '', time: setRange(timeline.first, timeline.last) });
  repaint();
}

/** A drag moves only this element, so it costs no painting. */
function showDragged(from, to) {
  const band = byId('dragged');

  band.hidden = from === undefined;
  band.style.left = `${byId('lanes').offsetLeft + Math.min(from, to)}px`;
  band.style.width = `${Math.abs(to - from)}px`;
}

function listenToPointer(canvas) {
  const within = (x) => clamp(x, 0, timeline.layout.width);
  let pressed = null;

  canvas.addEventListener('pointerdown', (event) => {
    if (event.button === 0) {
      pressed = { x: event.offsetX, pans: event.shiftKey, drags: false };
      canvas.setPointerCapture(event.pointerId);
    }
  });
  canvas.addEventListener('pointermove', (event) => {
    const found = !pressed && entryUnder(event);

    hideTooltip();
    if (found) {
      showTooltip(event, ...entryTooltip(found));
    } else if (pressed && pressed.pans) {
      panBy((pressed.x - event.offsetX) / timeline.layout.width);
      pressed.x = event.offsetX;
    } else if (pressed && (pressed.drags || Math.abs(event.offsetX - pressed.x) > SLACK)) {
      pressed.drags = true;
      showDragged(pressed.x, within(event.offsetX));
    }
  });
  canvas.addEventListener('pointerup', (event) => {
    if (pressed && pressed.drags) {
      const times = [pressed.x, within(event.offsetX)].map(timeAt);

      showRange(Math.min(...times), Math.max(...times));
    } else if (pressed && !pressed.pans) {
      choose({ pick: pickText(entryUnder(event)) }, { isSmall: true });
      bringIntoView();
    }
  });
  canvas.addEventListener('lostpointercapture', () => {
    pressed = null;
    showDragged();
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
  view.addEventListener('scroll', showRows);
  onResize(view, refreshTimeline);
  addEventListener('resize', refreshTimeline);
  onKeys(view, {
    'ArrowUp': () => movePick(-1, 0),
    'ArrowDown': () => movePick(1, 0),
    'ArrowLeft': (event) => event.shiftKey ? panBy(-0.25) : movePick(0, -1),
    'ArrowRight': (event) => event.shiftKey ? panBy(0.25) : movePick(0, 1),
    'Enter': goOnward,
    ' ': () => toggleThreads(timeline.picked && timeline.picked.row.tids || []),
    'Escape': resetTimeline,
    '+': () => zoomBy(0.5),
    '=': () => zoomBy(0.5),
    '-': () => zoomBy(2),
  });
  ['trace-path', 'by-process'].forEach(offerToggle);
  byId('zoom-in').addEventListener('click', () => zoomBy(0.5));
  byId('zoom-out').addEventListener('click', () => zoomBy(2));
  byId('timeline-reset').addEventListener('click', resetTimeline);
  byId('find').addEventListener('input', () => choose({ find: byId('find').value }, { isSmall: true }));
  byId('select-found').addEventListener('click', () => choose({ tids: [...new Set(
    timeline.rows.flatMap((row) => row.lane ? row.tids : []))].sort((a, b) => a - b) }));
}

function limitsText() {
  const { resolution, blurred, timeless, is_crowded: isCrowded } = report.timeline;
  const more = 'A page made with --time or --tid has more, and `waitreport waits` lists every wait.';

  return [
    resolution && `To keep this file small, spans shorter than ${duration(resolution)} are merged with ` +
      'their neighbours. Their time in each state is all there.',
    blurred && `There was no room for the call chains or the wakers of ${counted(blurred, 'span')}.`,
    isCrowded && `Only the first ${counted(lanes.length - 1, 'thread')} are drawn.`,
    (resolution || blurred || isCrowded) && more,
    timeless && `${duration(timeless)} of waits was recorded only as sums, and has no place here.`,
  ].filter(Boolean).join(' ');
}

function showChosenRows() {
  const [from, to] = chosen.time.length ? chosen.time : [timeline.first, timeline.last];

  timeline.rows = listRows();
  timeline.places = new Map(timeline.rows.map((row, place) => [row.key, place]));
  byId('find').value = chosen.find;
  byId('select-found').disabled = !chosen.find.trim() || !timeline.rows.some((row) => row.lane);
  byId('lane-names').style.height = `${AXIS + ROW * timeline.rows.length}px`;
  setRange(from, to);
  showPicked();
  refreshTimeline();
}

/** Gives a function that shows it anew, for when more journals have been loaded. */
function showTimeline() {
  const tracks = lanes.map(threadTrack).filter((track) => track.first < track.last);

  // A wait that began long before its recording would squeeze all else into a corner.
  timeline.first = Math.max(tracks.reduce((time, track) => Math.min(time, track.start[track.first]),
    tracks.length ? Infinity : 0), 0);
  timeline.last = tracks.reduce((time, track) => Math.max(time, track.end[track.last - 1]), timeline.first);
  fill(byId('timeline-limits'), limitsText());
  showChosenRows();
  listenToTimeline();
  onChoice(['tids', 'time', 'request', 'find', 'flipped'], showChosenRows);
  onChoice(['pick'], () => {
    showPicked();
    showRows();
  });
  return showChosenRows;
}
