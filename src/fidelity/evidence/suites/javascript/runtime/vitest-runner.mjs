// Vitest's `runner`: its own, with each test followed by the tracer.
import * as vitest from 'vitest';
import tracer from './tracer.cjs';
import tasks from './vitest-tasks.cjs';

// Vitest 4.1 moved both, and Vitest 5 no longer has the older modules.
const older = (name) => import(/* @vite-ignore */ `vitest/${name}`);
const Runner = vitest.TestRunner ?? (await older('runners')).VitestTestRunner;
const bodyOf = vitest.TestRunner?.getTestFn ?? (await older('suite')).getFn;
const traces = new WeakMap();

// To place a test, Vitest makes an error with one of these messages, and reads its stack.
const MARKERS = new Set(['STACK_TRACE_ERROR', 'stacktrace']);
const isVitests = (frame) => /node_modules\/@?vitest\/|^node:/.test(frame.getFileName());

tracer.install(String.prototype);

// Looking for the source maps of Vitest's own frames takes longer than a quick test does.
const format = Error.prepareStackTrace;
if (format) {
  Error.prepareStackTrace = (error, frames) =>
    format(error, MARKERS.has(error.message) ? frames.filter((one) => !isVitests(one)) : frames);
}

export default class extends Runner {
  onBeforeTryTask(test, ...rest) {
    const isAlone = ![test.file, ...tasks.lineage(test)].some((task) => task.concurrent);
    traces.get(test)?.close();
    traces.set(test, new tracer.Trace({ isAlone }));
    traces.get(test).open();
    return super.onBeforeTryTask(test, ...rest);
  }

  async runTask(test) {
    const trace = traces.get(test);
    try {
      await trace.follow(bodyOf(test))();
    } finally {
      trace.close();
      // A test's own `expect` counts apart from the one that all tests share.
      const counters = [vitest.expect, ...(test.context._local ? [test.context.expect] : [])];
      const counts = counters.map((counter) => counter.getState().assertionCalls);
      if (trace.isAlone) trace.assertions = Math.max(...counts);
    }
  }

  onAfterRunTask(test) {
    const trace = traces.get(test);
    trace?.report({ ...tasks.describe(test), assertions: trace.assertions });
    test.meta.isInJournal = Boolean(trace);
    return super.onAfterRunTask(test);
  }
}
