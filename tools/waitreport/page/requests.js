/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Requests: how their latencies are distributed, and the slowest, each of which leads to its path. */
/* global tables, make, button, duration, counted, chosen, choose, hasSelection, windowOf, selectedTable,
   addTable, nameColumn, countColumn, idColumn, timeColumn, chainColumn, offsetText */
/* exported showRequests */

/** A bar for each power of two. Its height goes by the logarithm of its count, so that a tail shows. */
function histogram(counts) {
  const first = counts.findIndex(Boolean);
  const shown = Array.from(counts.slice(first), (count) => count || 0);
  const most = Math.log(Math.max(...shown) + 1);

  return first < 0 ? '' : make('div.histogram', make('div', ...shown.map((count, offset) => {
    const bar = make('i');
    const limit = 2 ** (first + offset);

    bar.style.height = `${100 * Math.log(count + 1) / most}%`;
    bar.title = `${counted(count, 'request')} from ${duration(limit / 2)} to ${duration(limit)}`;
    return bar;
  })), make('p.faint', make('span', duration(2 ** first / 2)),
    make('span', duration(2 ** (counts.length - 1)))));
}

/** @param {Row} request */
function showOnTimeline({ place, offset_ns: start, duration_ns: length }) {
  const margin = Math.ceil(length / 8);

  choose({ request: String(place), time: [Math.max(start - margin, 0), start + length + margin], pick: '',
    find: '', view: 'timeline' });
  document.getElementById('lanes-view').scrollTop = 0;
  document.getElementById('timeline').scrollIntoView();
}

function slowestSelected() {
  const [from, to] = windowOf();
  /** @type {Row[]} */
  const all = tables.slowest.rows.map((row, place) => ({ ...row, place }));

  return { rows: all.filter((row) => row.offset_ns >= from && row.offset_ns < to &&
    (!chosen.tids.length || chosen.tids.includes(row.tid))),
  limit: hasSelection() && `These are the ones among the ${all.length} slowest of the whole recording. ` +
    'The command finds the slowest of the selection.' };
}

function causeColumn(title, key) {
  return chainColumn(title, `${key}_callchain`,
    (row) => row[key] && `${Math.round(row[`${key}_percent`])}% ${row[key]}`, true);
}

/** Gives a function that shows them for the selection. */
function showRequests() {
  const who = [nameColumn('Kind', 'kind'), nameColumn('Process', 'comm')];
  const showRows = addTable('requests', 'Requests', ['requests'], [
    ...who, idColumn('pid', 'pid'), nameColumn('Peer', 'peer'), countColumn('Count', 'count'),
    timeColumn('p50', 'p50_ns', ''), timeColumn('p99', 'p99_ns', ''), timeColumn('Max', 'max_ns'),
    { title: 'Distribution', key: '', style: 'number', value: (row) => row.p99_ns,
      cell: (row) => histogram(row.histogram) },
    causeColumn('A typical one', 'typical'), causeColumn('The slow ones', 'slow'),
  ]);
  const showSlowest = tables.requests.rows.length && addTable('slowest', 'Slowest requests',
    ['requests', '--slowest 100'], [
      { title: 'Start', key: '', style: 'number', value: (row) => row.offset_ns,
        cell: (row) => button(offsetText(row.offset_ns), () => showOnTimeline(row)) },
      timeColumn('Time', 'duration_ns'), ...who, idColumn('tid', 'tid'), nameColumn('Peer', 'peer'),
      chainColumn('Largest part', 'callchain',
        (row) => row.cause && `${Math.round(row.percent)}% ${row.cause}`, true),
    ]);

  tables.requests.rows.forEach((row) => Object.assign(row, { histogram: [] }));
  for (const bucket of tables.histogram ? tables.histogram.rows : []) {
    const row = tables.requests.rows[bucket.row];

    if (row) {
      row.histogram[Math.log2(bucket.to_ns)] = bucket.count;
    }
  }
  return () => {
    showRows(selectedTable('requests'), 'Requests that were served and sent, and the turns of event loops');
    if (showSlowest) {
      showSlowest(slowestSelected(), 'A click on its start shows a request’s path on the timeline');
    }
  };
}
