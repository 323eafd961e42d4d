/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Uses pages as a person would: visit.js BROWSER VISIT:PAGE.html...
 *
 * Prints the figures that it read as JSON, for page.c to check. Every visit fails on anything in the
 * console, and in Chromium on any request but the one for the page.
 */
'use strict';

const assert = require('assert').strict;
const { Browser } = require('./browser');
const { compareAll, compareFlame, flameTotal, nanoseconds } = require('./agreement');
const { faintTexts } = require('./contrast');

async function isFullWidth(browser, frame) {
  return (await browser.find('.frame', frame)).width >= (await browser.find('#frames')).width - 1;
}

function isInSight(browser, selector) {
  return browser.run((one) => {
    const { top, bottom } = document.querySelector(one).getBoundingClientRect();

    return top >= document.getElementById('selection').getBoundingClientRect().bottom &&
      bottom <= innerHeight && bottom > top;
  }, selector);
}

function fragment(browser) {
  return browser.run(() => location.hash);
}

async function dragWindow(browser, from, to) {
  await browser.drag(await browser.lanePoint('', from), await browser.lanePoint('', to));
}

/* Visits for any page. */

/** For the whole, a window, a thread in that window, and that thread alone. */
async function agreement(browser, file) {
  let rows = await compareAll(browser, true);

  await dragWindow(browser, 0.3, 0.6);
  rows += await compareAll(browser, false);
  await browser.click('#lane-names .member + .member');
  rows += await compareAll(browser, false);
  await browser.open(file, (await fragment(browser)).replace(/time=[\d,]+/, ''));
  return { compared: rows + await compareAll(browser, true) };
}

async function flameAgrees(browser) {
  await compareFlame(browser);
  await dragWindow(browser, 0.2, 0.7);
  await compareFlame(browser);
}

async function isEmpty(browser) {
  assert.equal(await browser.text('#flame-about'), 'No waits to show');
}

async function contrast(browser) {
  const background = () => browser.run(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();

  await browser.click('#key summary');
  await dragWindow(browser, 0.1, 0.9);
  assert.deepEqual(await browser.run(faintTexts), []);
  await browser.click('#theme');
  assert.notEqual(await background(), light);
  assert.deepEqual(await browser.run(faintTexts), []);
}

/** lives.data has these threads, and page.c gives it a name to be wary of. */
async function names(browser, file) {
  for (const name of ['<b>x</b>;y', 'a,b "c"', 'two\\nlines\\x1b[1m', 'été 日本語']) {
    await browser.open(file, `#${new URLSearchParams({ find: name, search: name })}`);
    assert((await browser.texts('#lane-names .name')).includes(name), name);
    assert.match(await browser.text('#flame-status'), /^Matches/);
    await browser.click('.frame.match');
    await browser.click('#select-found');
    await browser.open(file, await fragment(browser));
    assert(await isFullWidth(browser, name));
    assert(!(await browser.texts('b')).includes('x'));
    await compareFlame(browser);
  }
  await browser.open(file, '#tids=$(x),7&time=9,x&zoom=[1,[2],["k"],[]]&pick=0.1e9&request=-1&view=<b>');
  assert.match(await browser.copied('#selection .command'), / --tid 7 /);
}

/** shop.data */
async function requests(browser) {
  assert((await browser.texts('#requests .histogram i')).length > 8);
  assert.match(await browser.text('#locks tbody'), /catalogue_lock.*refresher.*download_catalogue/);
  await browser.click('#slowest tbody button', '+');
  assert(await isInSight(browser, '#lanes-view'));

  const { y } = await browser.find('#lane-names div', 'Request');
  const point = { x: (await browser.find('#lanes')).x, y };

  await browser.drag(point, point);
  assert.match(await browser.text('#details dl'), /refresher.*download_catalogue/);
  await browser.run(() => history.back());
  await browser.expect('#selected', /the whole recording/);
}

/* The visits from here on are for the scenes that page.c builds. */

async function flameGraph(browser) {
  const figures = { hovered: await flameTotal(browser, 'pipe_read') };

  await browser.click('#search');
  await browser.press(...'NANOs ');
  assert.deepEqual([...new Set(await browser.texts('.frame.match'))], ['do_nanosleep']);
  figures.found = nanoseconds(await browser.text('#flame-status'));
  assert(!await isFullWidth(browser, 'pipe_read'));
  await browser.click('.frame', 'pipe_read');
  assert(await isFullWidth(browser, 'pipe_read'));
  assert.equal(await browser.text('#flame-status'), 'Nothing matches within the zoom');
  assert.equal(await browser.copied('#copy-chain'), 'ksys_read;pipe_read');
  await browser.click('#invert');
  figures.inverted_zoom = await flameTotal(browser, 'schedule');
  await browser.click('#flame-reset');
  assert.deepEqual(await browser.texts('#flame [aria-pressed="true"]'), ['By state', 'Kernel']);
  await browser.press('/', ...'runq');
  assert.equal(await browser.text('#flame-status'), 'Nothing matches');
  await browser.click('#by-state');
  await browser.click('#invert');
  figures.inverted = await flameTotal(browser, 'schedule');
  await browser.click('#kernel');
  assert.doesNotMatch(await browser.text('.frame'), /schedule/);
  return figures;
}

async function timeline(browser, file) {
  const clickAt = async (share) => {
    const point = await browser.lanePoint('app', share);

    await browser.drag(point, point);
  };

  await clickAt(0.2);
  assert(await isInSight(browser, '#details dl'));
  assert.match(await browser.text('#details dl'), /Syscallread.*Waker<\/script> \(tid 101\)/);
  assert.equal(await browser.copied('#details button', 'Copy chain'), 'ksys_read;pipe_read;schedule');

  const figures = { clicked: nanoseconds(await browser.text('#details dl')) };

  await browser.click('#details button', 'Go to the waker');
  assert.match(await browser.text('#timeline-status'), /^<\/script> \(tid 101\): running/);
  await dragWindow(browser, 0.5, 0.75);

  const before = await fragment(browser);

  await clickAt(0.2);
  assert.match(await browser.text('#details'), /(waker is|was not recorded).*do_nanosleep/);
  await browser.until((old) => location.hash !== old, before);
  await browser.open(file, await fragment(browser));
  assert.match(await browser.text('#range'), /^2[45]\.\d ms, from \+0\.0(49|50)/);
  assert.match(await browser.text('#details .chain'), /do_nanosleep/);
  assert.doesNotMatch(await browser.text('.frame'), /pipe_read/);
  await browser.click('#timeline-reset');
  assert.match(await browser.text('#range'), /over 100 ms/);
  return figures;
}

async function tabTo(browser, id) {
  for (let presses = 0; await browser.run(() => document.activeElement.id) !== id; presses++) {
    assert(presses < 40, `Tab does not reach ${id}`);
    await browser.press('Tab');
  }
}

async function keyboard(browser) {
  await tabTo(browser, 'flame-view');
  await browser.press('ArrowDown', 'ArrowDown', 'ArrowDown', 'ArrowRight');
  assert.match(await browser.text('#flame-status'), /^ksys_read: 20.0 ms/);
  assert(await isInSight(browser, '.frame.current'));
  await browser.press('Enter');
  assert(await isFullWidth(browser, 'ksys_read'));
  await browser.press('Escape');
  assert(!await isFullWidth(browser, 'ksys_read'));
  await tabTo(browser, 'lanes-view');
  await browser.press('ArrowDown', 'ArrowDown', 'ArrowRight');
  assert.match(await browser.text('#timeline-status'), /^app \(tid 100\): sleep 20.0 ms in read/);
  await browser.press('+', 'Enter', ' ');
  assert.match(await browser.text('#timeline-status'), /tid 101/);
  await browser.expect('#selected', /^<\/script> \(tid 101\) · 50.0 ms/);
  assert(await isInSight(browser, '#lane-names .current') && await isInSight(browser, '#details dl'));
}

async function tables(browser) {
  const order = () => browser.texts('#syscalls [data-key="syscall"]');

  assert.deepEqual(await order(), ['nanosleep', 'read']);
  await browser.click('#syscalls th button', 'Total');
  await browser.click('#syscalls th button', 'Total');
  assert.deepEqual(await order(), ['read', 'nanosleep']);
  await browser.click('#syscalls th button', 'Syscall');
  assert.deepEqual(await order(), ['nanosleep', 'read']);
  assert.match(await browser.copied('#syscalls .quiet'), /\tsyscall=nanosleep\ttotal_ns=32000000\t/);
  assert.match(await browser.text('#why tbody'), /<\/script>101running/);
  assert.match(await browser.text('.warning'), /lost/);
}

async function trouble(browser, file) {
  for (const selection of ['', '#tids=100&time=0,23000000']) {
    await browser.open(file, selection);
    assert.match(await browser.text('#verdict .finding'), /^≥.* in a deadlock/);
    assert.match(await browser.text('#locks .finding'), /backward \(tid 101\) waits/);
    assert.match(await browser.text('#why [data-key="throttled_ns"]'), selection ? /15.0 ms/ : /30.0 ms/);
  }
  assert.match(await browser.text('#verdict'), /15.0 msapp was throttled by the CPU quota of cgroup \/web/);
}

async function limits(browser) {
  const wait = await browser.lanePoint('app', 0.9);

  assert.match(await browser.text('#flame-limits'), /smallest rows .* are merged/);
  assert.match(await browser.text('#timeline-limits'), /no room for the call chains .* of [\d,]+ spans/);
  await browser.drag(wait, wait);
  return { clicked: nanoseconds(await browser.text('#details dl')) };
}

async function main([name, ...wanted]) {
  const visits = { agreement, flameAgrees, isEmpty, contrast, names, requests, flameGraph, timeline,
    keyboard, tables, trouble, limits };
  const browser = new Browser(name);
  const figures = {};

  try {
    for (const [visit, file] of wanted.map((each) => each.split(':'))) {
      await browser.open(file);
      Object.assign(figures, await visits[visit](browser, file));
      assert.deepEqual(browser.problems(), []);
    }
    console.log(JSON.stringify(figures));
  } finally {
    await browser.close();
  }
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
