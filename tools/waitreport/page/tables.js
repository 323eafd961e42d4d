/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tables: which columns they have, and how they are sorted, paged and copied. */
/* global paths, byId, make, fill, button, copy, plain, framesOf, counted, duration, routeText, cached,
   commandLine, selectedTable, findingLine, nameColumn, countColumn, idColumn, timeColumn, shareColumn,
   stateColumn, chainColumn */
/* exported addTable, showTables */

/** A table shows this many rows at first, and no more than that many at a time. */
const FIRST_ROWS = 8;
const PAGE_ROWS = 100;
const collator = new Intl.Collator('en', { numeric: true });

function styled(tag, column, content) {
  return make(column.style ? `${tag}.${column.style}` : tag, content);
}

/** The figures as CSV has them, each after its name. */
function rowText(row, columns) {
  return columns.filter(({ key }) => key && row[key] !== null).map(({ key }) => `${key}=${plain(
    key.endsWith('callchain') ? framesOf(row[key]).map((site) => site.label).join(';') : String(row[key]))}`)
    .join('\t');
}

function rowElement(row, columns, table) {
  const copier = button('Copy', () => copy(rowText(row, columns)));

  copier.className = 'quiet';
  return make('tr', ...columns.map((column) => {
    const cell = styled('td', column, column.cell(row, table));

    Object.assign(cell.dataset, column.key && { key: column.key });
    return cell;
  }), make('td.number', copier));
}

function sorted(rows, { column, isDescending }) {
  const compare = column.style === 'number' ? (a, b) => a - b : collator.compare;

  return rows.map((row) => ({ row, value: column.value(row) }))
    .sort((a, b) => (isDescending ? -1 : 1) * compare(a.value, b.value)).map(({ row }) => row);
}

/** `view` has its `columns`, its `table`, the `rows` in their order, and the `page`; -1 is the first few. */
function showPage(view) {
  const { rows, page } = view;
  const first = Math.max(page, 0) * PAGE_ROWS;
  const end = Math.min(first + (page < 0 && rows.length > FIRST_ROWS + 2 ? FIRST_ROWS : PAGE_ROWS),
    rows.length);
  const [back, onward] = view.pager.querySelectorAll('button');

  fill(view.body, ...rows.slice(first, end).map((row) => rowElement(row, view.columns, view.table)));
  view.pager.hidden = page < 0 && end === rows.length;
  fill(back, page > 0 ? 'Previous' : 'Show fewer').hidden = page < 0;
  fill(onward, page < 0 ? 'Show more' : 'Next').disabled = end === rows.length;
  fill(view.pager.lastChild, `${first + 1} to ${end} of ${counted(rows.length, 'row')}`);
}

/** A second click on a heading turns the order over. Numbers start with the largest. */
function headingOf(view, column) {
  const heading = styled('th', column, button(column.title, () => {
    const isAgain = view.order && view.order.column === column;

    view.order = { column, isDescending: isAgain ? !view.order.isDescending : column.style === 'number' };
    Array.from(heading.parentNode.children).forEach((other) => other.removeAttribute('aria-sort'));
    heading.setAttribute('aria-sort', view.order.isDescending ? 'descending' : 'ascending');
    view.rows = sorted(view.table.rows, view.order);
    view.page = Math.min(view.page, 0);
    showPage(view);
  }));

  return heading;
}

/**
 * Add a section. Gives a function that shows a table in it, with words about it and what goes before it.
 * @param {Column[]} columns
 */
function addTable(id, title, command, columns) {
  const view = { columns, table: null, rows: [], page: -1, order: null, body: make('tbody'), pager: null };
  const turn = (step) => () => {
    view.page += step;
    showPage(view);
  };
  const [about, before, limits] = [make('p'), make('div'), make('div.limits')];
  const scroller = make('div.scroller', make('table', make('thead', make('tr',
    ...columns.map((column) => headingOf(view, column)), make('td'))), view.body));

  view.pager = make('div.pager', button('', turn(-1)), button('', turn(1)), make('span.faint'));
  byId('tables').append(Object.assign(make('section',
    make('div.head', make('h2', title), about, make('div.tools', commandLine(...command))),
    before, scroller, view.pager, limits), { id }));

  return (table, words, ...first) => {
    const rest = table.total - table.rows.reduce((sum, row) => sum + row.total_ns, 0);

    Object.assign(view, { table, rows: view.order ? sorted(table.rows, view.order) : table.rows,
      page: Math.min(view.page, 0) });
    fill(about, table.missing || (table.rows.length ? words : 'Nothing to show'));
    fill(before, ...first);
    scroller.hidden = !table.rows.length;
    showPage(view);
    fill(limits, table.limit && table.rows.length && make('p', table.limit),
      table.left_out && make('p', `${counted(table.left_out, 'more row')}, with ${duration(rest)}, did not ` +
        'fit. With --csv, the command lists them all.'),
      table.remedy && make('p', 'To get them, record with: ', make('code', table.remedy)));
  };
}

/** The rows of a lock stay together, and real contention comes first. */
function byLock(table) {
  const sums = new Map();

  for (const row of table.rows) {
    cached(sums, row.lock_number, () => ({ total: 0 })).total += row.total_ns;
  }
  return { ...table, rows: table.rows.map((row) => ({ ...row, lock_ns: sums.get(row.lock_number).total }))
    .sort((a, b) => a.idle - b.idle || b.lock_ns - a.lock_ns || a.lock_number - b.lock_number ||
      b.total_ns - a.total_ns) };
}

/** @param {Row} row */
function holdupText({ releaser_wait_state: state, releaser_wait_syscall: syscall, releaser_wait_ns: time }) {
  return state && [time && `${duration(time)} of waits, most in`, state, syscall && `(${syscall})`]
    .filter(Boolean).join(' ');
}

function addPathTable() {
  const isThrottled = paths.some((path) => path.parts.rows.some((row) => row.throttled_ns));
  const show = addTable('why', 'Critical path', ['why'], [
    shareColumn, timeColumn('Time', 'total_ns'),
    ...isThrottled ? [timeColumn('Throttled', 'throttled_ns', '')] : [],
    nameColumn('Thread', 'comm'), idColumn('tid', 'tid'), stateColumn, nameColumn('Waits for', 'waits_for'),
    chainColumn('Where', 'callchain', (row) => row.target),
    { ...nameColumn('Holds up', 'via', 'wide'), cell: (row) => make('span.name.faint', routeText(row.via)) },
  ]);

  return ({ of, parts }) => show({ ...parts,
    rows: parts.rows.map((row) => ({ ...row, percent: 100 * row.total_ns / parts.total })) },
  `What really held up ${of}`);
}

/** Gives a function that shows them for the selection, whose path it is given. */
function showTables() {
  const showPath = addPathTable();
  const showSyscalls = addTable('syscalls', 'Syscalls', ['syscalls'], [
    shareColumn, nameColumn('Syscall', 'syscall', 'wide'), timeColumn('Total', 'total_ns'),
    timeColumn('Waiting', 'wait_ns', 'wait_bound'), countColumn('Calls', 'calls'),
    countColumn('Errors', 'errors'), timeColumn('p50', 'p50_ns', ''), timeColumn('p99', 'p99_ns', ''),
    timeColumn('Max', 'max_ns', ''),
  ]);
  const showFiles = addTable('files', 'Files', ['files'], [
    shareColumn, nameColumn('Target', 'target', 'wide'), nameColumn('Process', 'comm'),
    idColumn('pid', 'pid'), idColumn('fd', 'fd'), nameColumn('Syscall', 'syscall'),
    timeColumn('Total', 'total_ns'), timeColumn('Waiting', 'wait_ns', 'wait_bound'),
    countColumn('Calls', 'calls'), countColumn('Bytes', 'bytes'), chainColumn('Where', 'callchain'),
    nameColumn('Woken by', 'waker', 'wide'),
  ]);
  const showLocks = addTable('locks', 'Locks', ['locks'], [
    nameColumn('Lock', 'lock'),
    nameColumn('Kind', 'kind'), timeColumn('Lock’s total', 'lock_ns', ''), timeColumn('Total', 'total_ns'),
    countColumn('Waits', 'count'), timeColumn('Max', 'max_ns', ''),
    chainColumn('Waiter', 'waiter_callchain', (row) => row.comm),
    chainColumn('Released by', 'releaser_callchain',
      (row) => row.owner_tid ? `held by tid ${row.owner_tid} to the end` : row.releaser),
    chainColumn('Which meanwhile had', 'releaser_wait_callchain', holdupText),
  ]);

  return (path) => {
    showPath(path);
    showSyscalls(selectedTable('syscalls'), 'Wall time in each syscall, as a share of the threads’ time');
    showFiles(selectedTable('files'), 'Time in syscalls on each descriptor, as a share of its process’s');
    showLocks(byLock(selectedTable('locks')), 'Waits for locks, with real contention first',
      ...path.findings.filter(({ kind }) => kind === 'deadlock').map(findingLine));
  };
}
