/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Headless Chromium, driven through the DevTools protocol on a pipe, with real input events. */
'use strict';

const { spawn } = require('child_process');
const fs = require('fs');
const os = require('os');
const path = require('path');
const { pathToFileURL } = require('url');

const FLAGS = ['--headless', '--remote-debugging-pipe', '--disable-gpu', '--disable-quic',
  '--no-first-run', '--disable-background-networking', '--disable-component-update',
  '--disable-sync', '--disable-dev-shm-usage', '--hide-scrollbars'];
const KEY_CODES = { Tab: 9, Enter: 13, Escape: 27, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39,
  ArrowDown: 40 };

class Browser {
  constructor() {
    this.profile = fs.mkdtempSync(path.join(os.tmpdir(), 'waitreport-'));
    // Chromium refuses to run as root with its sandbox.
    this.child = spawn(process.env.CHROMIUM || 'chromium', [...FLAGS,
      `--user-data-dir=${this.profile}`, ...process.getuid() === 0 ? ['--no-sandbox'] : []],
    { stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'] });
    this.calls = new Map();
    this.lastId = 0;
    /** Anything in the console, and every address that was asked for. */
    this.problems = [];
    this.requests = [];

    let unread = '';
    let log = '';

    this.child.stderr.on('data', (text) => { log += text; });
    this.child.stdio[3].on('error', (error) => { log += error.message; });
    this.child.stdio[4].setEncoding('utf8').on('data', (text) => {
      const messages = (unread + text).split('\0');

      unread = messages.pop();
      messages.forEach((message) => this.receive(JSON.parse(message)));
    });
    this.ended = new Promise((resolve) => this.child.on('close', () => {
      this.calls.forEach(({ reject }) => reject(new Error(`Chromium has ended: ${log}`)));
      resolve();
    }));
  }

  receive({ id, result, error, method, params }) {
    const key = id || method;
    const call = this.calls.get(key);

    this.calls.delete(key);
    if (call && error) {
      call.reject(new Error(error.message));
    } else if (call) {
      call.resolve(result);
    } else if (method === 'Network.requestWillBeSent') {
      this.requests.push(params.request.url);
    } else if (['Runtime.exceptionThrown', 'Runtime.consoleAPICalled', 'Log.entryAdded'].includes(method)) {
      this.problems.push(JSON.stringify(params));
    }
  }

  /** Wait for the answer with this id, or for the event of this name. */
  expect(key) {
    return new Promise((resolve, reject) => this.calls.set(key, { resolve, reject }));
  }

  send(method, params) {
    const id = ++this.lastId;

    this.child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId: this.session })}\0`);
    return this.expect(id);
  }

  async open(file, { width = 1280, height = 900, scale = 1, scheme = 'light' } = {}) {
    if (!this.session) {
      const { targetId } = await this.send('Target.createTarget', { url: 'about:blank' });

      this.session = (await this.send('Target.attachToTarget', { targetId, flatten: true })).sessionId;
      await Promise.all(['Page', 'Runtime', 'Log', 'Network'].map((name) => this.send(`${name}.enable`)));
    }
    await this.send('Emulation.setDeviceMetricsOverride',
      { width, height, deviceScaleFactor: scale, mobile: false });
    await this.send('Emulation.setEmulatedMedia',
      { features: [{ name: 'prefers-color-scheme', value: scheme }] });
    this.url = pathToFileURL(file).href;
    await Promise.all([this.expect('Page.loadEventFired'), this.send('Page.navigate', { url: this.url })]);
  }

  /** The value of an expression in the page. */
  async value(expression) {
    const { result, exceptionDetails } = await this.send('Runtime.evaluate',
      { expression, returnByValue: true, awaitPromise: true });

    if (exceptionDetails) {
      throw new Error(`${expression}: ${exceptionDetails.exception.description}`);
    }
    return result.value;
  }

  texts(selector) {
    return this.value(`Array.from(document.querySelectorAll('${selector}'), (e) => e.textContent)`);
  }

  async text(selector) {
    return (await this.texts(selector)).join('\n');
  }

  /** Scroll to the first such element whose text starts so. Gives its box, with its middle as x and y. */
  find(selector, start = '') {
    return this.value(`{
      const element = Array.from(document.querySelectorAll('${selector}'))
        .find((e) => e.textContent.startsWith(${JSON.stringify(start)}));
      element.scrollIntoView({ block: 'nearest' });
      const { left, top, width, height } = element.getBoundingClientRect();
      ({ left, width, x: left + width / 2, y: top + height / 2 });
    }`);
  }

  mouse(type, { x, y }, more) {
    return this.send('Input.dispatchMouseEvent', { type, x, y, ...more });
  }

  async drag(from, to) {
    const button = { button: 'left', clickCount: 1 };

    await this.mouse('mouseMoved', from);
    await this.mouse('mousePressed', from, button);
    await this.mouse('mouseMoved', to, button);
    await this.mouse('mouseReleased', to, button);
  }

  async click(selector, start) {
    const point = await this.find(selector, start);

    await this.drag(point, point);
  }

  /** Each is a character, or the name of a key. */
  async press(...keys) {
    for (const key of keys) {
      const event = { key, windowsVirtualKeyCode: KEY_CODES[key] };

      await this.send('Input.dispatchKeyEvent',
        { type: 'keyDown', text: key === 'Enter' ? '\r' : key in KEY_CODES ? '' : key, ...event });
      await this.send('Input.dispatchKeyEvent', { type: 'keyUp', ...event });
    }
  }

  async screenshot(file) {
    fs.writeFileSync(file, (await this.send('Page.captureScreenshot')).data, 'base64');
  }

  async close() {
    this.child.kill();
    await this.ended;
    fs.rmSync(this.profile, { recursive: true, force: true, maxRetries: 5 });
  }
}

module.exports = { Browser };
