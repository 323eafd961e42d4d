/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The rows of the timeline and their names, by which threads are found and selected. A row has a
 * `key`, and a `track` unless it heads a process. Only the names that are in view are elements.
 */
/* global report, lanes, tables, byId, make, fill, plain, cached, counted, threadName, chosen, choose, isOn,
   threadTrack, pathTrack, requestTrack, pathSource */
/* exported listRows, showNames, toggleThreads, laneOfThread, AXIS, ROW */

/** In pixels. */
const AXIS = 22;
const ROW = 22;

const lanesByThread = new Map();

for (const lane of lanes) {
  cached(lanesByThread, `${lane.recording}:${lane.tid}`, () => []).push(lane);
}

/** A thread id can be used again, so the time tells which life is meant. Undefined if it has no lane. */
function laneOfThread(recording, tid, time) {
  const lives = tid > 0 && lanesByThread.get(`${recording}:${tid}`) || [];

  return lives.filter((lane) => lane.start <= time).pop() || lives[0];
}

function isFound(lane) {
  const wanted = chosen.find.trim().toLowerCase();

  return plain(lane.comm).toLowerCase().includes(wanted) ||
    [lane.tid, lane.pid].some((id) => String(id).startsWith(wanted));
}

function threadRow(lane) {
  return { key: String(lane.number), lane, recording: lane.recording, track: threadTrack(lane),
    name: lane.comm || '[unnamed]', note: String(lane.tid), tids: [lane.tid],
    title: `${threadName(lane.comm, lane.tid)} of pid ${lane.pid}` };
}

function threadRows() {
  const rows = lanes.filter((lane) => lane.tid > 0 && isFound(lane)).map(threadRow)
    .filter(({ track }) => track.first < track.last);
  const isMain = ({ lane }) => Number(lane.pid === lane.tid);
  const processes = new Map();

  if (!isOn('by-process')) {
    return rows.sort((a, b) => (a.name > b.name ? 1 : a.name < b.name ? -1 : a.lane.tid - b.lane.tid));
  }
  rows.sort((a, b) => a.recording - b.recording || a.lane.pid - b.lane.pid || isMain(b) - isMain(a) ||
    a.lane.tid - b.lane.tid);
  rows.forEach((row) => cached(processes, `${row.recording}:${row.lane.pid}`, () => []).push(row));
  return Array.from(processes, ([key, members]) => members.length === 1 ? members : [
    { key, recording: members[0].recording, name: members[0].name, note: `pid ${members[0].lane.pid}`,
      tids: members.map(({ lane }) => lane.tid), title: counted(members.length, 'thread'), style: 'leader' },
    ...members.map((member) => ({ ...member, style: 'member' })),
  ]).flat();
}

/** The path of the chosen request, if there is one, and the critical path come first. */
function listRows() {
  const place = /^\d+$/.test(chosen.request) ? Number(chosen.request) : -1;
  const request = tables.slowest && tables.slowest.rows[place];
  const source = pathSource();
  const track = pathTrack(source);

  return [
    request && { key: 'request', name: 'Request', note: request.kind, title: 'The path of one request',
      recording: request.recording, track: requestTrack(place), isPath: true, style: 'leader' },
    track && { key: 'path', name: 'Critical path', note: track.lane.tid > 0 ? `of ${track.lane.tid}` : '',
      title: `The critical path of ${source.path.of}`, recording: track.lane.recording, track,
      isPath: true, style: 'leader' },
    ...threadRows(),
  ].filter(Boolean);
}

/** Select them all, unless they all are already. */
function toggleThreads(tids) {
  const selected = new Set(chosen.tids);
  const hasAll = tids.every((tid) => selected.has(tid));

  tids.forEach((tid) => selected[hasAll ? 'delete' : 'add'](tid));
  choose({ tids: [...selected].sort((a, b) => a - b) });
}

function showNames(rows, { first, count }, current) {
  const selected = new Set(chosen.tids);

  byId('lane-names').style.height = `${AXIS + ROW * rows.length}px`;
  fill(byId('lane-names'), ...rows.slice(first, first + count).map((row, offset) => {
    const element = make(row.style ? `div.${row.style}` : 'div', make('span.name', row.name),
      make('span.faint', `${report.recordings > 1 ? `#${row.recording + 1} ` : ''}${row.note}`));

    element.style.top = `${AXIS + ROW * (first + offset)}px`;
    element.title = plain(row.title);
    element.classList.toggle('current', row === current);
    if (row.tids) {
      element.setAttribute('role', 'checkbox');
      element.setAttribute('aria-checked', row.tids.every((tid) => selected.has(tid)));
      element.addEventListener('click', () => toggleThreads(row.tids));
    }
    return element;
  }));
}
