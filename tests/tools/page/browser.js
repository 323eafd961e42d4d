/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a person does in a browser, which is "chromium" or "firefox". It sees only the document. */
'use strict';

const fs = require('fs');
const os = require('os');
const path = require('path');
const { pathToFileURL } = require('url');
const { Chromium } = require('./chromium');
const { Firefox } = require('./firefox');

class Browser {
  constructor(name, { width = 1280, height = 720, scale = 1 } = {}) {
    this.profile = fs.mkdtempSync(path.join(os.tmpdir(), 'waitreport-'));
    this.driver = new { chromium: Chromium, firefox: Firefox }[name](this.profile);
    this.started = this.driver.start({ width, height, scale });
    this.opened = new Set();
  }

  /** Anything in the console, and any request but those for the pages. */
  problems() {
    return [...this.driver.problems,
      ...this.driver.requests.filter((url) => !this.opened.has(url.split('#')[0]))];
  }

  async open(file, fragment = '') {
    const url = pathToFileURL(file).href;

    this.opened.add(url);
    await this.started;
    await this.driver.navigate('about:blank');
    await this.driver.navigate(url + fragment);
    await this.until(() => true);
  }

  /** The result of a function in the page. */
  run(code, ...values) {
    return this.driver.value(`(${code})(...${JSON.stringify(values)})`);
  }

  /** Wait until a function in the page says yes, and the page is not busy. */
  async until(code, ...values) {
    for (let tries = 0; !await this.run(code, ...values) ||
      await this.run(() => document.body.getAttribute('aria-busy') === 'true'); tries++) {
      if (tries === 1500 || this.problems().length) {
        throw new Error(`it never came to ${code} ${values}: ${this.problems()}`);
      }
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  }

  texts(selector) {
    return this.run((all) => Array.from(document.querySelectorAll(all), (e) => e.textContent), selector);
  }

  async text(selector) {
    return (await this.texts(selector)).join('\n');
  }

  /** Wait until such an element has a text that matches. */
  expect(selector, pattern) {
    return this.until((all, source) => Array.from(document.querySelectorAll(all))
      .some((element) => new RegExp(source).test(element.textContent)), selector, pattern.source);
  }

  /** Scroll to the first such element whose text starts so. Gives its box, with its middle as x and y. */
  find(selector, start = '') {
    return this.run((all, words) => {
      const element = Array.from(document.querySelectorAll(all)).find((e) => e.textContent.startsWith(words));

      if (!element) {
        throw new Error(`there is no ${all} with "${words}"`);
      }
      if (!element.closest('nav, #selection')) {
        element.scrollIntoView({ block: 'nearest', inline: 'nearest' });
      }

      const { left, top, width, height } = element.getBoundingClientRect();

      return { left, width, x: left + width / 2, y: top + height / 2 };
    }, selector, start);
  }

  hover(point) {
    return this.driver.mouse('move', point);
  }

  async drag(from, to) {
    await this.hover(from);
    await this.driver.mouse('down', from, true);
    await this.driver.mouse('move', to, true);
    await this.driver.mouse('up', to, true);
    await this.until(() => true);
  }

  async click(selector, start) {
    const point = await this.find(selector, start);

    await this.drag(point, point);
  }

  /** Each is a character, or the name of a key. */
  async press(...keys) {
    for (const key of keys) {
      await this.driver.key(key);
    }
  }

  /** Press a button that copies, and give what the page says that it has copied. */
  async copied(selector, start) {
    await this.click(selector, start);
    await this.expect('#copied', /^Cop/);

    const text = await this.text('#copied code');

    await this.click('#copied button');
    return text;
  }

  /** The point of a lane at a share of the timeline's width. */
  async lanePoint(name, share) {
    await this.find('#lanes-view');

    const { y } = await this.find('#lane-names div:not(.leader)', name);
    const { left, width } = await this.find('#lanes');

    return { x: left + share * width, y };
  }

  async screenshot(file) {
    fs.writeFileSync(file, await this.driver.picture(), 'base64');
  }

  async close() {
    await this.started.catch(() => {});
    this.driver.child.kill();
    await this.driver.ended;
    fs.rmSync(this.profile, { recursive: true, force: true, maxRetries: 20 });
  }
}

module.exports = { Browser };
