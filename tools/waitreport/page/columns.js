/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kinds of column. One has a title, the `key` of its figure, a `value` to sort by, and a `cell`. */
/* global make, paint, stateName, chainList, callersOf, cached, bounded, exactly, BOUNDS */
/* exported nameColumn, countColumn, idColumn, timeColumn, shareColumn, stateColumn, chainColumn */

const briefChains = new Map();

/** @returns {Column} */
function nameColumn(title, key, style = undefined) {
  return { title, key, style, value: (row) => row[key] || '', cell: (row) => make('span.name', row[key]) };
}

/** @returns {Column} */
function countColumn(title, key) {
  return { title, key, style: 'number', value: (row) => row[key],
    cell: (row) => row[key] === null ? '' : row[key].toLocaleString('en-US') };
}

/** @returns {Column} */
function idColumn(title, key) {
  return { ...countColumn(title, key), cell: (row) => row[key] === null ? '' : String(row[key]) };
}

/** @returns {Column} */
function timeColumn(title, key, boundKey = 'bound') {
  return { title, key, style: 'number', value: (row) => row[key], cell: (row) => {
    if (row[key] === null) {
      return '–';
    }

    const element = make('span', bounded(row[key], BOUNDS[row[boundKey]]));

    element.title = exactly(row[key], BOUNDS[row[boundKey]]);
    return element;
  } };
}

/** @type {Column} */
const shareColumn = { title: 'Share', key: 'percent', style: 'number', value: (row) => row.percent,
  cell: (row) => {
    const meter = make('span.meter');

    meter.style.setProperty('--share', `${row.percent}%`);
    return make('span', `${row.percent.toFixed(2)}%`, row.state ? paint(meter, row.state) : meter);
  } };

/** @type {Column} */
const stateColumn = { ...nameColumn('State', 'state'), cell: (row) => stateName(row.state) };

/**
 * A chain that unfolds. `before` gives the words that go before it, or with `isEnough`, in its place.
 * @param {(row: Row) => string} before
 * @returns {Column}
 */
function chainColumn(title, key, before = () => '', isEnough = false) {
  const brief = (row) => [before(row),
    !isEnough && cached(briefChains, row[key], () => callersOf(row[key]))].filter(Boolean).join(': ');

  return { title, key, style: 'wide', value: brief, cell: (row) => {
    const element = row[key] ? make('details', make('summary.name', brief(row)))
      : make('span.name', brief(row));

    element.addEventListener('toggle', () => element.append(chainList(row[key])), { once: true });
    return element;
  } };
}
