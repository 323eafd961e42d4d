/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Holds what a page shows against the output of the command lines that it offers to copy. */
'use strict';

const assert = require('assert').strict;
const { execSync } = require('child_process');

/** The columns that must agree. The others describe a row by the whole recording. */
const COMPARED = {
  why: ['total_ns', 'comm', 'tid', 'state', 'waits_for', 'via'],
  requests: ['kind', 'comm', 'peer', 'count', 'p50_ns', 'p99_ns', 'max_ns'],
  syscalls: ['percent', 'syscall', 'total_ns', 'wait_ns', 'calls', 'errors', 'p50_ns', 'p99_ns', 'max_ns'],
  files: ['percent', 'target', 'comm', 'pid', 'fd', 'syscall', 'total_ns', 'wait_ns', 'calls', 'bytes'],
  locks: ['lock', 'kind', 'total_ns', 'count', 'max_ns'],
};

function nanoseconds(text) {
  return Number(/([\d,]+) ns/.exec(text)[1].replace(/,/g, ''));
}

function run(command) {
  return execSync(`${command} -q`, { encoding: 'utf8', stdio: 'pipe', maxBuffer: 1e9 });
}

/** A value of the command's JSON, as its cell must show it. */
function asShown(key, value) {
  if (key === 'via') {
    return value.split(' <- ').slice(0, -1).join(' ← ');
  }
  return value === null ? '' : key === 'percent' ? value.toFixed(2) : String(value);
}

function rowsShown(id, keys) {
  const section = document.getElementById(id);
  const onward = section.querySelectorAll('.pager button')[1];
  const textOf = (cell) => cell.matches('.number')
    ? (cell.querySelector('[title]') || { title: cell.textContent }).title.replace(/[^\d.]/g, '')
    : cell.textContent;
  const page = () => Array.from(section.querySelectorAll('tbody tr'), (row) =>
    keys.map((key) => textOf(row.querySelector(`[data-key="${key}"]`))).join(' | '));
  const rows = [];

  if (!onward.parentNode.hidden && onward.textContent === 'Show more') {
    onward.click();
  }
  for (rows.push(...page()); !onward.disabled; rows.push(...page())) {
    onward.click();
  }
  return rows;
}

/** Gives how many rows were compared. */
async function compareTable(browser, id) {
  const keys = COMPARED[id];

  if (/^The recording/.test(await browser.text(`#${id} .head p`))) {
    return 0;
  }

  const command = await browser.copied(`#${id} .command`);
  const rows = JSON.parse(run(`${command} --format json`))
    .map((row) => keys.map((key) => asShown(key, row[key])).join(' | '));

  assert.deepEqual((await browser.run(rowsShown, id, keys)).sort(), rows.sort(), command);
  return rows.length;
}

/** The findings come in the same order, with the same times. */
async function compareHeadline(browser, isAsWritten) {
  const command = await browser.copied('#why .command');
  const lines = run(`${command} --ns --percent-limit 0`).split('\n').map((line) => line.trim());
  const shown = await browser.run(() => Array.from(document.querySelectorAll('#verdict .finding.main'),
    (line) => [line.querySelector('b').title, line.querySelector('.sentence').textContent]));
  const theirs = lines.map((line) => /^\d+% +[^\d]*(\d+) ns +(.*)/.exec(line)).filter(Boolean)
    .slice(0, shown.length).map(([, time, sentence]) => [Number(time), sentence]);
  // What follows the verb may differ in a window, as it depends on shares.
  const brief = ([time, sentence]) => [time, isAsWritten ? sentence : sentence.split(' ', 2).join(' ')];

  assert(shown.length);
  assert.deepEqual(shown.map(([time, sentence]) => brief([nanoseconds(time), sentence])), theirs.map(brief),
    command);
  if (isAsWritten) {
    const withoutTimes = (text) => text.replace(/[\d.]+ [numµ]?s\b/g, '');

    assert.equal(withoutTimes(await browser.text('#verdict .lead')), withoutTimes(lines[0]));
  }
}

async function flameTotal(browser, frame = 'all') {
  await browser.hover(await browser.find('#flame h2'));
  await browser.hover(await browser.find('.frame', frame));
  return nanoseconds(await browser.text('#tooltip > .faint:not(.name)'));
}

async function compareFlame(browser) {
  const command = await browser.copied('#selection .command');
  const rows = JSON.parse(run(`${command} --format json`));

  assert.equal(await flameTotal(browser), rows.reduce((sum, row) => sum + row.total_ns, 0), command);
}

async function compareAll(browser, isAsWritten) {
  let rows = 0;

  await compareHeadline(browser, isAsWritten);
  await compareFlame(browser);
  for (const id of Object.keys(COMPARED)) {
    rows += await compareTable(browser, id);
  }
  return rows;
}

module.exports = { compareAll, compareFlame, flameTotal, nanoseconds };
