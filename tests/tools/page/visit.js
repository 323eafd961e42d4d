/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Uses a page as a person would: visit.js PAGE.html VISIT...
 *
 * Prints the figures that it read as JSON, for page.c to hold against the CSV. Every visit fails on
 * anything in the console, and on any request but the one for the page.
 */
'use strict';

const assert = require('assert').strict;
const { Browser } = require('./browser');

function nanoseconds(text) {
  return Number(/([\d,]+) ns/.exec(text)[1].replace(/,/g, ''));
}

async function hover(browser, frame) {
  await browser.mouse('mouseMoved', await browser.find('.frame', frame));
  return nanoseconds(await browser.text('#tooltip > .faint:not(.name)'));
}

async function isFullWidth(browser, frame) {
  return (await browser.find('.frame', frame)).width >= (await browser.find('#frames')).width - 1;
}

/** The time in the lanes that `isPath` picks, in states other than those `without`. */
function laneTime(browser, isPath, without) {
  return browser.value(`report.timeline.lanes.filter((lane) => lane.is_path === ${isPath})
    .flatMap((lane) => lane.items)
    .flatMap((item) => item.times || [[item.span.state, item.end - item.start]])
    .filter(([state]) => !${JSON.stringify(without)}.includes(state))
    .reduce((sum, [, time]) => sum + time, 0)`);
}

/** The point of a lane at a share of the timeline's width. */
async function lanePoint(browser, name, share) {
  const { y } = await browser.find('#lane-names div', name);
  const { left, width } = await browser.value(
    'document.getElementById("lanes").getBoundingClientRect().toJSON()');

  return { x: left + share * width, y };
}

async function totals(browser) {
  return {
    flame: await hover(browser, 'all'),
    lanes: await laneTime(browser, false, ['running', 'unknown']),
    path: await laneTime(browser, true, []),
  };
}

async function names(browser) {
  const odd = ['<b>x</b>;y', 'a,b "c"', 'two\\nlines\\x1b[1m', 'été 日本語'];
  const lanes = await browser.texts('#lane-names .name');

  for (const name of odd) {
    assert(lanes.includes(name), `${name} is not among ${lanes}`);
    await browser.click('#flame-reset');
    await browser.press('/', ...name);
    assert.match(await browser.text('#flame-status'), /^Matches/);
  }
  assert(!(await browser.texts('b')).includes('x'));
  return {};
}

/* The visits from here on are for the scene that page.c builds. */

async function flameGraph(browser) {
  const figures = { hovered: await hover(browser, 'pipe_read') };

  assert(!await isFullWidth(browser, 'pipe_read'));
  await browser.click('.frame', 'pipe_read');
  assert(await isFullWidth(browser, 'pipe_read'));
  assert.doesNotMatch(await browser.text('.frame'), /do_nanosleep/);
  await browser.click('#flame-reset');
  await browser.click('#search');
  await browser.press(...'NANOs');
  assert.deepEqual([...new Set(await browser.texts('.frame.match'))], ['do_nanosleep']);
  figures.found = nanoseconds(await browser.text('#flame-status'));
  await browser.press('?');
  assert.equal(await browser.text('#flame-status'), 'Nothing matches');
  await browser.click('#flame-reset');
  await browser.click('#by-state');
  await browser.click('#invert');
  assert(await isFullWidth(browser, 'schedule'));
  figures.inverted = await hover(browser, 'schedule');
  await browser.click('#kernel');
  assert.doesNotMatch(await browser.text('.frame'), /schedule/);
  return figures;
}

async function timeline(browser) {
  const wait = await lanePoint(browser, 'app', 0.2);

  await browser.drag(wait, wait);
  assert.match(await browser.text('#details dl'), /Syscallread.*Waker<\/script> \(tid 101\)/);
  assert.deepEqual(await browser.texts('#details li'),
    ['schedule', 'pipe_read', 'ksys_read', 'try_to_wake_up', 'the_waker']);

  const figures = { clicked: nanoseconds(await browser.text('#details dl')) };

  await browser.click('#details button', 'Go to the waker');
  assert.match(await browser.text('#timeline-status'), /^<\/script> \(tid 101\): running/);
  await browser.drag(await lanePoint(browser, 'app', 0.5), await lanePoint(browser, 'app', 0.75));
  assert.match(await browser.text('#range'), /^2[45]\.\d ms, from \+0\.0(49|50)/);

  const nap = await lanePoint(browser, 'app', 0.2);

  await browser.drag(nap, nap);
  assert.match(await browser.text('#details .chain'), /do_nanosleep/);
  await browser.mouse('mouseWheel', nap, { deltaX: 0, deltaY: -40, modifiers: 2 });
  await browser.value('new Promise(requestAnimationFrame)');
  assert.match(await browser.text('#range'), /^1\d\.\d ms/);
  await browser.click('#timeline-reset');
  assert.match(await browser.text('#range'), /over 100 ms/);
  return figures;
}

async function tabTo(browser, id) {
  for (let presses = 0; await browser.value('document.activeElement.id') !== id; presses++) {
    assert(presses < 30, `Tab does not reach ${id}`);
    await browser.press('Tab');
  }
}

async function keyboard(browser) {
  await tabTo(browser, 'flame-view');
  await browser.press('ArrowDown', 'ArrowDown', 'ArrowDown', 'ArrowRight');
  assert.match(await browser.text('#flame-status'), /^ksys_read: 20.0 ms/);
  await browser.press('Enter');
  assert(await isFullWidth(browser, 'ksys_read'));
  await browser.press('Escape');
  assert(!await isFullWidth(browser, 'ksys_read'));
  await tabTo(browser, 'lanes-view');
  await browser.press('ArrowDown', 'ArrowDown', 'ArrowRight');
  assert.match(await browser.text('#timeline-status'), /^app \(tid 100\): sleep 20.0 ms in read/);
  await browser.press('+', 'Enter');
  assert.match(await browser.text('#timeline-status'), /tid 101/);
  assert.match(await browser.text('#range'), /^50.0 ms/);
  return {};
}

async function tables(browser) {
  const order = () => browser.texts('#syscalls td:nth-child(2)');

  assert.deepEqual(await order(), ['nanosleep', 'read']);
  await browser.click('#syscalls th button', 'Total');
  await browser.click('#syscalls th button', 'Total');
  assert.deepEqual(await order(), ['read', 'nanosleep']);
  await browser.click('#syscalls th button', 'Syscall');
  assert.deepEqual(await order(), ['nanosleep', 'read']);
  assert.match(await browser.text('#why tbody'), /<\/script>101running/);
  assert.match(await browser.text('.warning'), /lost/);
  return { longest: nanoseconds(await browser.value('document.querySelector("#syscalls [title]").title')) };
}

async function themes(browser, file) {
  const look = () => browser.value(
    '[getComputedStyle(document.body).backgroundColor, document.getElementById("lanes").toDataURL()]');
  const light = await look();

  await browser.click('#theme');

  const dark = await look();

  assert(dark[0] !== light[0] && dark[1] !== light[1]);
  await browser.open(file, { scheme: 'dark' });
  assert.deepEqual(await look(), dark);
  return {};
}

async function limits(browser) {
  assert.match(await browser.text('#flame-limits'), /smallest rows .* are merged/);
  assert.match(await browser.text('#timeline-limits'), /spans shorter than .* are merged/);

  const blend = await lanePoint(browser, 'app', 0.1);

  await browser.drag(blend, blend);
  assert.match(await browser.text('#details'), /merged spans.*--time \+/);

  const long = await lanePoint(browser, 'app', 0.9);

  await browser.drag(long, long);
  return { clicked: nanoseconds(await browser.text('#details dl')), ...await totals(browser) };
}

async function main([file, ...wanted]) {
  const visits = { totals, names, flameGraph, timeline, keyboard, tables, themes, limits };
  const browser = new Browser();
  const figures = {};

  try {
    for (const name of wanted) {
      await browser.open(file);
      assert.deepEqual(browser.problems, []);
      Object.assign(figures, await visits[name](browser, file));
    }
    assert.deepEqual(browser.problems, []);
    assert.deepEqual(browser.requests.filter((url) => url !== browser.url), []);
    console.log(JSON.stringify(figures));
  } finally {
    await browser.close();
  }
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
