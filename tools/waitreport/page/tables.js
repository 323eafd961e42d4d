/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sortable tables. Their rows have the keys of each view's JSON, but a chain is a number. */
/* global report, byId, make, fill, paint, stateName, chainList, button, callersOf, bounded, exactly,
   percent, counted, routeText, BOUNDS */
/* exported showTables */

const FIRST_ROWS = 8;

/* A column has a title, a `value` to sort by, and the content of a row's `cell`. */

function nameColumn(title, key, style) {
  return { title, style, value: (row) => row[key] || '', cell: (row) => make('span.name', row[key]) };
}

function countColumn(title, key) {
  return { title, style: 'number', value: (row) => row[key],
    cell: (row) => row[key] === null ? '' : row[key].toLocaleString('en-US') };
}

function idColumn(title, key) {
  return { ...countColumn(title, key), cell: (row) => row[key] === null ? '' : String(row[key]) };
}

function timeColumn(title, key, boundKey = 'bound') {
  return { title, style: 'number', value: (row) => row[key], cell: (row) => {
    if (row[key] === null) {
      return '–';
    }

    const element = make('span', bounded(row[key], BOUNDS[row[boundKey]]));

    element.title = exactly(row[key], BOUNDS[row[boundKey]]);
    return element;
  } };
}

const shareColumn = { title: 'Share', style: 'number', value: (row) => row.total_ns,
  cell: (row, table) => {
    const meter = make('span.meter');

    meter.style.setProperty('--share', `${100 * row.total_ns / (table.total || 1)}%`);
    return make('span', percent(row.total_ns, table.total),
      row.state ? paint(meter, row.state) : meter);
  } };

const targetColumn = { title: 'Target', style: 'wide', value: (row) => row.target,
  cell: (row) => make('span.name', row.target, row.guessed && make('span.faint', ' (guessed)')) };

/** `whoKey` names a thread to go before the chain. */
function chainColumn(title, key, whoKey) {
  const brief = (row) => [row[whoKey], callersOf(row[key])].filter(Boolean).join(': ');

  return { title, style: 'wide', value: brief, cell: (row) => row[key]
    ? make('details', make('summary.name', brief(row)), chainList(row[key]))
    : make('span.name', brief(row)) };
}

const TABLES = {
  why: { title: 'Critical path', about: 'What really held up', columns: [
    shareColumn, timeColumn('Time', 'total_ns'), nameColumn('Thread', 'comm'),
    idColumn('tid', 'tid'),
    { title: 'State', value: (row) => row.state, cell: (row) => stateName(row.state) },
    nameColumn('Waits for', 'waits_for'), chainColumn('Where', 'callchain'),
    { title: 'Holds up', style: 'wide', value: (row) => row.via,
      cell: (row) => make('span.name.faint', routeText(row.via)) },
  ] },
  syscalls: { title: 'Syscalls', about: 'Wall time in each syscall', columns: [
    shareColumn, nameColumn('Syscall', 'syscall', 'wide'), timeColumn('Total', 'total_ns'),
    timeColumn('Waiting', 'wait_ns', 'wait_bound'), countColumn('Calls', 'calls'),
    countColumn('Errors', 'errors'), timeColumn('p50', 'p50_ns'), timeColumn('p99', 'p99_ns'),
    timeColumn('Max', 'max_ns'),
  ] },
  files: { title: 'Files', about: 'Time in syscalls on each descriptor', columns: [
    shareColumn, targetColumn, nameColumn('Process', 'comm'),
    idColumn('pid', 'pid'), idColumn('fd', 'fd'), nameColumn('Syscall', 'syscall'),
    timeColumn('Total', 'total_ns'), timeColumn('Waiting', 'wait_ns', 'wait_bound'),
    countColumn('Calls', 'calls'),
  ] },
  locks: { title: 'Locks', about: 'Waits for locks, with real contention first', columns: [
    nameColumn('Lock', 'lock'), nameColumn('Kind', 'kind'), timeColumn('Total', 'total_ns'),
    countColumn('Waits', 'count'), timeColumn('Max', 'max_ns'),
    chainColumn('Waiter', 'waiter_callchain', 'comm'),
    chainColumn('Released by', 'releaser_callchain', 'releaser'),
  ] },
};

function styled(tag, column, content) {
  return make(column.style ? `${tag}.${column.style}` : tag, content);
}

/** A second click on a heading turns the order over. Numbers start with the largest. */
function sortRows(rows, column, heading) {
  const was = heading.getAttribute('aria-sort');
  const descending = was ? was === 'ascending' : column.style === 'number';

  for (const other of heading.parentNode.children) {
    other.removeAttribute('aria-sort');
  }
  heading.setAttribute('aria-sort', descending ? 'descending' : 'ascending');
  rows.sort((a, b) => {
    const [left, right] = (descending ? [b, a] : [a, b]).map((row) => column.value(row));

    return column.style === 'number' ? left - right : left.localeCompare(right);
  });
}

function tableOf(view, table, columns) {
  const body = make('tbody');
  let showsAll = table.rows.length <= FIRST_ROWS + 2;
  const showRows = () => fill(body, ...table.rows.slice(0, showsAll ? Infinity : FIRST_ROWS)
    .map((row) => make('tr', ...columns.map((column) => styled('td', column, column.cell(row, table))))));
  const headings = columns.map((column, index) => styled('th', column, button(column.title, () => {
    sortRows(table.rows, column, headings[index]);
    showRows();
  })));
  const moreText = () => showsAll ? 'Show fewer' : `Show all ${counted(table.rows.length, 'row')}`;
  const more = button(moreText(), () => {
    showsAll = !showsAll;
    fill(more, moreText());
    showRows();
  });

  more.className = 'more';
  showRows();
  return [make('div.scroller', make('table', make('thead', make('tr', ...headings)), body)),
    !showsAll && more,
    table.left_out && make('p.limits', `${counted(table.left_out, 'more row')} did not fit; `,
      make('code', `waitreport ${view} --csv`), ' lists all.')];
}

function showTables() {
  for (const [id, { title, about, columns }] of Object.entries(TABLES)) {
    const table = report.tables[id];
    const section = make('section',
      make('div.head', make('h2', title), make('p',
        table.missing || (table.rows.length ? `${about} ${table.of || ''}` : 'Nothing to show'))),
      ...table.missing || !table.rows.length ? [] : tableOf(id, table, columns),
      table.remedy && make('p.limits', 'To get them, record with: ', make('code', table.remedy)));

    section.id = id;
    byId('tables').append(section);
  }
}
