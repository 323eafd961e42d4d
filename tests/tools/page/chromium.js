/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Headless Chromium, driven through the DevTools protocol on a pipe, with real input events. */
'use strict';

const { spawn } = require('child_process');

const FLAGS = ['--headless', '--remote-debugging-pipe', '--disable-gpu', '--disable-quic',
  '--no-first-run', '--disable-background-networking', '--disable-component-update',
  '--disable-sync', '--disable-dev-shm-usage', '--hide-scrollbars'];
const KEY_CODES = { Tab: 9, Enter: 13, Escape: 27, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39,
  ArrowDown: 40 };

class Chromium {
  constructor(profile) {
    // Chromium refuses to run as root with its sandbox.
    this.child = spawn(process.env.CHROMIUM || 'chromium', [...FLAGS,
      `--user-data-dir=${profile}`, ...process.getuid() === 0 ? ['--no-sandbox'] : []],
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

  async start({ width, height, scale }) {
    const { targetId } = await this.send('Target.createTarget', { url: 'about:blank' });

    this.session = (await this.send('Target.attachToTarget', { targetId, flatten: true })).sessionId;
    await Promise.all(['Page', 'Runtime', 'Log', 'Network'].map((name) => this.send(`${name}.enable`)));
    await this.send('Emulation.setDeviceMetricsOverride',
      { width, height, deviceScaleFactor: scale, mobile: false });
  }

  navigate(url) {
    return Promise.all([this.expect('Page.loadEventFired'), this.send('Page.navigate', { url })]);
  }

  async value(expression) {
    const { result, exceptionDetails } = await this.send('Runtime.evaluate',
      { expression, returnByValue: true, awaitPromise: true });

    if (exceptionDetails) {
      throw new Error(`${expression}: ${exceptionDetails.exception.description}`);
    }
    return result.value;
  }

  /** `step` is move, down or up. */
  mouse(step, { x, y }, isPressed) {
    return this.send('Input.dispatchMouseEvent', { x, y, ...isPressed && { button: 'left', clickCount: 1 },
      type: { move: 'mouseMoved', down: 'mousePressed', up: 'mouseReleased' }[step] });
  }

  async key(key) {
    const event = { key, windowsVirtualKeyCode: KEY_CODES[key] };

    await this.send('Input.dispatchKeyEvent',
      { type: 'keyDown', text: key === 'Enter' ? '\r' : key in KEY_CODES ? '' : key, ...event });
    await this.send('Input.dispatchKeyEvent', { type: 'keyUp', ...event });
  }

  /** In base64. */
  async picture() {
    return (await this.send('Page.captureScreenshot')).data;
  }
}

module.exports = { Chromium };
