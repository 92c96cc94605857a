// A reporter for Vitest. It puts the runner in place, and reports what no runner saw.
import { fileURLToPath } from 'node:url';
import tracer from './tracer.cjs';
import tasks from './vitest-tasks.cjs';

const RUNNER = fileURLToPath(new URL('vitest-runner.mjs', import.meta.url));

function report(task, file) {
  if (!task.tasks) {
    if (!task.meta?.isInJournal) tracer.report(tasks.describe(task));
    return;
  }
  const [error] = task.result?.errors ?? [];
  if (error) tracer.reportProblem(file, error);
  for (const inner of task.tasks) report(inner, file);
}

export default class {
  onInit(vitest) {
    this.state = vitest.state;
    // The command line has no option for either.
    for (const { config } of vitest.projects) {
      config.includeTaskLocation = true;
      if (!config.browser?.enabled) config.runner ??= RUNNER;
    }
  }

  /** Since Vitest 3, which calls `onFinished` as well. */
  onTestRunEnd() {
    this.onFinished();
  }

  onFinished() {
    if (this.hasFinished) return;
    this.hasFinished = true;
    for (const file of this.state.getFiles()) report(file, file.filepath);
    for (const error of this.state.getUnhandledErrors())
      tracer.reportProblem(error?.VITEST_TEST_PATH ?? '', error);
    tracer.reportFinish();
  }
}
