// Credits each probe that fires to a test, and writes the journal that journal.py reads.
'use strict';
const { AsyncLocalStorage } = require('node:async_hooks');
// Taken now, since a test may replace them.
const { openSync, writeSync } = require('node:fs');
const { stringify } = JSON;

const TEST_VARIABLE = '_FIDELITY_TEST';
const [IMPORT_STARTS, IMPORT_ENDS] = ['+', '-'];
const LONGEST_MESSAGE = 20_000;
const journal = openSync(process.env._FIDELITY_JOURNAL, 'a');
const prefix = `${process.pid}${Math.random()}`;
const origins = new AsyncLocalStorage();
let keys = 0;
/** The test that is running with no other beside it. */
let sole;
let isLoading = false;
let sandbox;

// Half of a surrogate pair, which a title or a cut message may hold, cannot be read as UTF-8.
const wellFormed = (_, value) => (typeof value === 'string' ? Buffer.from(value).toString() : value);
function write(record) {
  writeSync(journal, `${stringify(record, record.ids ? null : wellFormed)}\n`);
}

const newKey = () => `${prefix}.${keys++}`;

function probe(id) {
  if (sole?.entered.has(id)) return;
  // What no test set going, such as a server that a hook started, works for the one that runs.
  const trace = origins.getStore() ?? (isLoading ? undefined : sole);
  if (!trace?.isOpen) return;
  if (id === IMPORT_STARTS) trace.imports += 1;
  else if (id === IMPORT_ENDS) trace.imports = Math.max(trace.imports - 1, 0);
  else if (trace.imports === 0) trace.entered.add(id);
}

/** In a process or thread that a test started. It may be killed, so nothing is held back. */
function probeFor(key) {
  const seen = new Set();
  return (id) => {
    if (!seen.has(id)) write({ type: 'Entered', key, ids: [id] });
    seen.add(id);
  };
}

function install(stringPrototype, value = probe) {
  Object.defineProperty(stringPrototype, '__fidelity', { value, configurable: true });
}

function setSole(trace) {
  sole = trace;
  for (const variables of [process.env, sandbox?.process?.env ?? {}]) {
    // A test may have frozen its environment, which Reflect does not throw at.
    if (trace) Reflect.set(variables, TEST_VARIABLE, trace.key);
    else Reflect.deleteProperty(variables, TEST_VARIABLE);
  }
}

class Trace {
  constructor({ isAlone, parent }) {
    Object.assign(this, { isAlone, parent, key: newKey(), entered: new Set(), imports: 0 });
  }

  open() {
    this.isOpen = true;
    if (this.isAlone && sole !== this) setSole(this);
  }

  close() {
    if (!this.isOpen) return;
    this.isOpen = false;
    if (sole === this) setSole(this.parent?.isOpen ? this.parent : undefined);
    write({ type: 'Entered', key: this.key, ids: [...this.entered], last: true });
  }

  /** A proxy keeps the arity and kind by which runners tell how to call a function. */
  follow(fn, { isBody = true } = {}) {
    const apply = (...call) => {
      this.open();
      this.hasBegun ||= isBody;
      return origins.run(this, Reflect.apply, ...call);
    };
    return new Proxy(fn, { apply });
  }

  report(test) {
    this.close();
    const status = test.status === 'failed' && !this.hasBegun ? 'broken' : test.status;
    report({ ...test, status, key: this.key });
  }
}

function report({ error, ...test }) {
  const failure = error === undefined ? {} : { message: messageOf(error), failed: frames(error) };
  write({ type: 'Ended', key: newKey(), ...test, ...failure });
}

function reportProblem(file, error) {
  write({ type: 'Mishap', file, message: messageOf(error) });
}

function messageOf(error) {
  const { name, message } = Object(error);
  const text = message ? [name, message].filter(Boolean).join(': ') : error?.stack;
  return String(text || require('node:util').format(error)).slice(0, LONGEST_MESSAGE);
}

function frames(error) {
  const lines = String(error?.stack ?? '').split('\n');
  return lines.filter((line) => /^\s+at /.test(line) && !/node_modules|[( ]node:/.test(line));
}

module.exports = {
  TEST_VARIABLE,
  Trace,
  frames,
  install,
  probeFor,
  report,
  reportFinish: () => write({ type: 'Finish' }),
  reportProblem,
  setLoading: (value) => (isLoading = value),
  setSandbox: (value) => (sandbox = value),
};
