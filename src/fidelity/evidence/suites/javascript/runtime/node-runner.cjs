// Follows the tests of node:test, in the process of one test file.
//
// No public interface tells when a test's body runs. Each test is an AsyncResource of the type
// "Test", which leads to its class: lib/internal/test_runner/test.js in Node's source.
'use strict';
const { createHook } = require('node:async_hooks');
const { readFileSync } = require('node:fs');
const { setImmediate } = require('node:timers');
const tracer = require('./tracer.cjs');

const file = process.argv[1];
const selection = process.env._FIDELITY_SELECTION;
const wanted = selection && JSON.parse(readFileSync(selection, 'utf8'));
/** By test, and by the context that its hooks are given. */
const traces = new WeakMap();
const definitions = new WeakMap();

const lineage = (test) => (test.parent ? [...lineage(test.parent), test] : []);
const titlesOf = (test) => lineage(test).map(({ name }) => String(name));
const isSuite = (test) => test.constructor.name === 'Suite';

/** A subtest needs the tests around it, and a test needs those inside it. */
function isWanted(test) {
  const titles = titlesOf(test);
  const agrees = (other) => titles.every((title, at) => at >= other.length || title === other[at]);
  return !wanted || wanted.some(agrees);
}

function prepare(test) {
  const isAlone = lineage(test).every(({ parent }) => parent.concurrency === 1);
  const trace = new tracer.Trace({ isAlone, parent: traces.get(test.parent) });
  traces.set(test, trace);
  if (isWanted(test)) test.fn = trace.follow(test.fn);
  else Object.assign(test, { skipped: true, fn: () => {} });
}

function runHook(hook, run) {
  const trace = traces.get(hook.getRunArgs()?.ctx ?? hook);
  const { fn, hookType } = hook;
  if (trace && hookType === 'beforeEach') hook.fn = trace.follow(fn, { isBody: false });
  else if (hookType !== 'before') trace?.close();
  try {
    return run();
  } finally {
    hook.fn = fn;
  }
}

function report(test) {
  if (!isSuite(test)) reportCase(test);
  else if (test.error && !['subtestsFailed', 'cancelledByParent'].includes(test.error.failureType))
    tracer.reportProblem(file, test.error.cause ?? test.error);
}

function reportCase(test) {
  const isExcused = test.skipped || test.isTodo || (test.expectFailure && test.passed);
  const status = isExcused ? 'skipped' : test.passed ? 'passed' : 'failed';
  // A test whose suite could not be set up is only told that it was cancelled.
  const { error } = (!traces.has(test) && lineage(test).find((outer) => outer.error)) || test;
  (traces.get(test) ?? new tracer.Trace({})).report({
    file,
    titles: titlesOf(test),
    status,
    defined: definitions.get(test),
    error: status === 'failed' ? (error?.cause ?? error) : undefined,
  });
}

function patch(prototype) {
  const { createSubtest, getRunArgs, postRun, run } = prototype;
  prototype.createSubtest = function (...given) {
    const test = createSubtest.apply(this, given);
    definitions.set(test, tracer.frames(new Error()));
    if (isSuite(test) && !isWanted(test)) test.runHook = async () => {};
    return test;
  };
  prototype.getRunArgs = function () {
    const given = getRunArgs.call(this);
    if (traces.has(this)) traces.set(given.ctx, traces.get(this));
    return given;
  };
  prototype.run = function (...given) {
    if (this.hookType) return runHook(this, () => run.apply(this, given));
    if (this.parent && !traces.has(this)) prepare(this);
    return run.apply(this, given);
  };
  prototype.postRun = function (...given) {
    traces.get(this)?.close();
    if (!this.parent || this.hookType || this.filtered) return postRun.apply(this, given);
    // It settles the subtests that are left, but also starts the next test, which may hang.
    const isSettled = this.subtests.length === 0;
    if (isSettled) report(this);
    const outcome = postRun.apply(this, given);
    if (!isSettled) report(this);
    return outcome;
  };
}

const watcher = createHook({
  init(_id, type, _trigger, root) {
    if (type !== 'Test' || typeof root.postRun !== 'function') return;
    watcher.disable();
    patch(Object.getPrototypeOf(root));
    // The first test starts while the rest of its file is still to be loaded.
    tracer.setLoading(true);
    setImmediate(() => tracer.setLoading(false));
  },
}).enable();

tracer.install(String.prototype);
