// Jest's `testRunner`: jest-circus, with its events also handed to the tracer.
'use strict';
const { readFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { runInContext } = require('node:vm');
const tracer = require('./tracer.cjs');

/** Each package is looked for from the one that depends on it, as strict layouts require. */
function findCircus() {
  let from = require;
  try {
    for (const name of [...process.env._FIDELITY_JEST_CHAIN.split(' '), 'jest-cli', 'jest-config'])
      from = createRequire(from.resolve(`${name}/package.json`));
    return from('jest-circus/runner');
  } catch (cause) {
    throw new Error('jest-circus was not found; it comes with Jest 27 and later', { cause });
  }
}

const titlesOf = (block) => (block.parent ? [...titlesOf(block.parent), block.name] : []);

/** Circus keeps what was thrown beside an error that was made where the test was defined. */
function firstError({ errors: [first] }) {
  if (!Array.isArray(first)) return first;
  const [thrown, defined] = first;
  return thrown?.stack ? thrown : { message: String(thrown), stack: defined?.stack };
}

function listener(file, sandbox) {
  // Before Jest 30, concurrent tests run beside all the others, with no event at their start.
  const isAlone = !/\bconcurrent\s*[.(]/.test(readFileSync(file, 'utf8'));
  const count = () => (isAlone ? sandbox.expect?.getState?.().assertionCalls : undefined);
  const traces = new Map();
  const reported = new Map();
  let before, ended;

  function report(test) {
    const hasFailed = test.errors.length > 0;
    const isExcused = test.status !== 'done' || test.failing;
    const trace = traces.get(test) ?? new tracer.Trace({});
    reported.set(test, test.errors.length);
    trace.report({
      file,
      titles: titlesOf(test),
      status: hasFailed ? 'failed' : isExcused ? 'skipped' : 'passed',
      defined: tracer.frames(test.asyncError),
      assertions: trace.assertions,
      error: hasFailed ? (firstError(test) ?? 'undefined was thrown') : undefined,
    });
  }

  return ({ name, test, fn }, state) => {
    // Snapshots and `expect.assertions` are judged by a handler that comes after this one.
    if (ended) report(ended);
    ended = undefined;
    if (name === 'add_test') {
      const [added] = state.currentDescribeBlock.children.slice(-1);
      if (typeof fn !== 'function' || added?.fn !== fn) return;
      traces.set(added, new tracer.Trace({ isAlone }));
      added.fn = traces.get(added).follow(fn);
    } else if (name === 'test_start') {
      traces.get(test)?.open();
      before = count();
    } else if ((name === 'test_fn_success' || name === 'test_fn_failure') && traces.has(test)) {
      traces.get(test).close();
      const assertions = count() - before;
      if (assertions >= 0) traces.get(test).assertions = assertions;
    } else if (name === 'test_done' || name === 'test_skip' || name === 'test_todo') {
      traces.get(test)?.close();
      ended = test;
    } else if (name === 'run_finish') {
      for (const [known, errors] of reported) if (known.errors.length !== errors) report(known);
    }
  };
}

/** Without workers, tests see Jest's own command line, and those of a CLI may parse it. */
function hideOurArguments({ argv }) {
  const first = argv.findIndex((word) => word.startsWith('--testRunner='));
  if (first >= 0) argv.splice(first);
}

module.exports = (globalConfig, config, environment, runtime, file, ...rest) => {
  const circus = findCircus();
  const listen = listener(file, environment.global);
  const own = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (event, state) => {
    listen(event, state);
    return own?.(event, state);
  };
  tracer.install(runInContext('String.prototype', environment.getVmContext()));
  tracer.setSandbox(environment.global);
  hideOurArguments(environment.global.process);
  return (circus.default ?? circus)(globalConfig, config, environment, runtime, file, ...rest);
};
