/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What was recorded, where the time went, and what is unsure. */
/* global report, byId, make, fill, paint, stateName, duration, bounded, exactly, percent, counted,
   plain, BOUNDS */
/* exported showHeading */

function showStates() {
  const states = report.summary.states
    .map(([total, bounds], index) => ({ name: report.states[index], total, bounds }))
    .filter((state) => state.total)
    .sort((a, b) => b.total - a.total);
  const whole = states.reduce((sum, state) => sum + state.total, 0);

  for (const { name, total, bounds } of states) {
    const part = paint(make('div'), name);
    const entry = make('span', stateName(name), ' ', make('b', bounded(total, bounds)), ' ',
      make('span.faint', percent(total, whole)));

    part.style.width = `${100 * total / whole}%`;
    entry.title = exactly(total, bounds);
    entry.setAttribute('role', 'listitem');
    byId('state-bar').append(part);
    byId('legend').append(entry);
  }
}

function showMessages() {
  const { waits, at_most: atMost, at_least: atLeast } = report.summary;
  const notes = [...report.notes];

  if (atMost || atLeast) {
    notes.unshift(`of ${counted(waits, 'wait')}, ${atMost} took at most (≤) and ${atLeast} ` +
      'at least (≥) the time shown; ~ marks sums of both');
  }
  fill(byId('messages'),
    ...report.warnings.map((text) => make('p.warning', make('b', 'Warning: '), text)),
    notes.length && make('details',
      make('summary', `${counted(notes.length, 'note')} on this recording`),
      ...notes.map((text) => make('p', text))));
}

/** The first of the findings, which the command's `why` prints in the same words. */
function showVerdict() {
  const link = make('a', 'details');
  const findings = report.findings.filter(({ kind }) => kind !== 'idle');

  link.href = '#why';
  if (!report.lead) return;
  fill(byId('verdict'), make('p', make('span.name', report.lead), ' · ', link),
    ...findings.map(({ total_ns: total, percent: share, bound, sentence, details }) => {
      const line = make('p.finding', make('b', bounded(total, BOUNDS[bound])),
        share !== null && ` (${Math.round(share)}%)`, ' ', make('span.name', sentence));

      line.title = plain(details);
      return line;
    }));
}

function showHeading() {
  const { summary } = report;

  document.title = `${plain(report.subject)} · waitreport`;
  fill(byId('subject'), report.subject);
  fill(byId('facts'), [
    duration(report.length) +
      (report.recordings > 1 ? ` in ${report.recordings} recordings` : ' recorded'),
    counted(summary.threads, 'thread'),
    counted(summary.waits, 'wait'),
    ...report.machine.split(', '),
    summary.repeats_removed && `${counted(summary.repeats_removed, 'repeat')} removed`,
    summary.lost && `${counted(summary.lost, 'record')} lost`,
    report.filters && `filtered with${report.filters}`,
  ].filter(Boolean).join(' · '));
  showStates();
  showVerdict();
  showMessages();
}
