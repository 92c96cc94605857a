// A reporter for `node --test`, for what only the parent sees: a test file whose process failed.
'use strict';
const { resolve } = require('node:path');
const { reportFinish, reportProblem } = require('./tracer.cjs');

const KEPT_CHARACTERS = 10_000;

module.exports = async function* (events) {
  const printed = new Map();
  const note = (file, text) =>
    printed.set(resolve(file), ((printed.get(resolve(file)) ?? '') + text).slice(-KEPT_CHARACTERS));
  for await (const { type, data } of events) {
    if (type === 'test:stderr') note(data.file, `${data.message.trimEnd()}\n`);
    if (type === 'test:diagnostic' && data.file) note(data.file, `${data.message}\n`);
    if (type === 'test:fail' && data.nesting === 0 && data.file) {
      const file = resolve(data.file);
      if (resolve(data.name) === file) reportProblem(file, printed.get(file) ?? data.details.error);
    }
  }
  reportFinish();
};
