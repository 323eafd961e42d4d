/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Time a page at 1280 by 720: node scripts/bench-page.js chromium|firefox PAGE.html
 *
 * Each figure is the median of five, in ms. That of an action includes the layout after it.
 */
'use strict';

const fs = require('fs');
const { Browser } = require('../tests/tools/page/browser');

const RUNS = 5;

/* These run in the page. */

function pan() {
  const canvas = document.getElementById('lanes');
  const pen = document.createElement('canvas').getContext('2d', { willReadFrequently: true });
  const start = performance.now();

  canvas.dispatchEvent(new WheelEvent('wheel', { deltaX: 5, cancelable: true }));
  // Reading a pixel makes the browser do all the painting that it has put off.
  pen.drawImage(canvas, 0, 0);
  pen.getImageData(0, 0, 1, 1);
  return performance.now() - start;
}

/** The slowest column of any table. */
function sort() {
  document.querySelectorAll('.pager:not([hidden]) button + button').forEach((more) => more.click());
  return Math.max(...Array.from(document.querySelectorAll('th button'), (heading) => {
    const start = performance.now();

    heading.click();
    document.body.getBoundingClientRect();
    return performance.now() - start;
  }));
}

async function timed(action) {
  const start = performance.now();

  await action();
  return performance.now() - start;
}

async function measure(browser, file) {
  await browser.open(file);

  const load = await browser.run(() => performance.now());
  const figures = { 'usable after': load, 'sort': await browser.run(sort) };

  for (const name of ['first selection', 'next selection']) {
    const [from, to] = [await browser.lanePoint('', 0.05), await browser.lanePoint('', 0.95)];

    figures[name] = await timed(() => browser.drag(from, to));
  }
  await browser.run(pan);
  return { ...figures, 'step of a pan': await browser.run(pan) };
}

async function main([name, file]) {
  const browser = new Browser(name);
  const runs = [];

  try {
    while (runs.length < RUNS) {
      runs.push(await measure(browser, file));
    }
  } finally {
    await browser.close();
  }
  console.log(`${file}, ${(fs.statSync(file).size / 1e6).toFixed(1)} MB, in ${name}`);
  for (const figure of Object.keys(runs[0])) {
    console.log(`  ${figure}: ${runs.map((run) => run[figure]).sort((a, b) => a - b)[RUNS >> 1].toFixed(0)}`);
  }
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
