/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Headless Firefox, driven through Marionette, with real input events. It has the methods of Chromium. */
'use strict';

const { spawn } = require('child_process');
const fs = require('fs');
const net = require('net');
const path = require('path');

const PREFERENCES = { 'marionette.port': 0, 'network.dns.disabled': true,
  'devtools.console.stdout.content': true, 'ui.systemUsesDarkTheme': 0 };
const KEYS = { Tab: '\ue004', Enter: '\ue007', Escape: '\ue00c', ArrowLeft: '\ue012', ArrowUp: '\ue013',
  ArrowRight: '\ue014', ArrowDown: '\ue015' };

class Firefox {
  constructor(profile) {
    fs.writeFileSync(path.join(profile, 'user.js'), Object.entries(PREFERENCES)
      .map(([name, value]) => `user_pref("${name}", ${value});\n`).join(''));
    this.portFile = path.join(profile, 'MarionetteActivePort');
    this.child = spawn(process.env.FIREFOX || 'firefox-esr',
      ['--headless', '--marionette', '--no-remote', '--profile', profile],
      { stdio: ['ignore', 'pipe', 'pipe'], env: { ...process.env, HOME: profile } });
    this.calls = new Map();
    this.lastId = 0;
    this.problems = [];
    /** Marionette does not tell of requests. */
    this.requests = [];
    this.log = '';
    for (const output of [this.child.stdout, this.child.stderr]) {
      output.setEncoding('utf8').on('data', (text) => {
        this.log += text;
        this.problems.push(...text.split('\n').filter((line) => line.includes('file://')));
      });
    }
    this.ended = new Promise((resolve) => this.child.on('exit', () => {
      this.calls.forEach(({ reject }) => reject(new Error(`Firefox has ended: ${this.log}`)));
      [this.child.stdout, this.child.stderr, this.socket].forEach((stream) => stream && stream.destroy());
      resolve();
    }));
  }

  /** A message is its length, a colon, and JSON. The first is a greeting. */
  listen() {
    let unread = Buffer.alloc(0);

    this.socket.on('error', (error) => { this.log += error.message; });
    this.socket.on('data', (bytes) => {
      unread = Buffer.concat([unread, bytes]);
      for (let colon; (colon = unread.indexOf(':')) > 0;) {
        const end = colon + 1 + Number(unread.subarray(0, colon));

        if (unread.length < end) {
          return;
        }

        const [, id, error, result] = Array.from(JSON.parse(unread.subarray(colon + 1, end)));
        const call = this.calls.get(id);

        unread = unread.subarray(end);
        this.calls.delete(id);
        if (call) {
          call[error ? 'reject' : 'resolve'](error ? new Error(error.message) : result && result.value);
        }
      }
    });
  }

  send(command, parameters = {}) {
    const id = ++this.lastId;
    const text = JSON.stringify([0, id, `WebDriver:${command}`, parameters]);

    this.socket.write(`${Buffer.byteLength(text)}:${text}`);
    return new Promise((resolve, reject) => this.calls.set(id, { resolve, reject }));
  }

  async start({ width, height }) {
    const port = () => fs.existsSync(this.portFile) && Number(fs.readFileSync(this.portFile, 'utf8'));

    while (!port()) {
      if (this.child.exitCode !== null) {
        throw new Error(`Firefox has ended: ${this.log}`);
      }
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    this.socket = net.connect(port(), '127.0.0.1');
    this.listen();
    await this.send('NewSession');

    const frame = await this.value('[outerWidth - innerWidth, outerHeight - innerHeight]');

    await this.send('SetWindowRect', { width: width + frame[0], height: height + frame[1] });
  }

  navigate(url) {
    return this.send('Navigate', { url });
  }

  value(expression) {
    return this.send('ExecuteScript', { script: `return (${expression});`, args: [] });
  }

  mouse(step, { x, y }) {
    const action = step === 'move' ? { type: 'pointerMove', x: Math.round(x), y: Math.round(y) }
      : { type: step === 'down' ? 'pointerDown' : 'pointerUp', button: 0 };

    return this.send('PerformActions', { actions: [{ type: 'pointer', id: 'mouse', actions: [action] }] });
  }

  key(key) {
    return this.send('PerformActions', { actions: [{ type: 'key', id: 'keys',
      actions: ['keyDown', 'keyUp'].map((type) => ({ type, value: KEYS[key] || key })) }] });
  }

  picture() {
    return this.send('TakeScreenshot', { full: false, hash: false });
  }
}

module.exports = { Firefox };
