// A reporter for Jest, for the test files that it could not run.
'use strict';
const { reportFinish, reportProblem } = require('./tracer.cjs');

module.exports = class {
  onTestResult({ path }, { testExecError, failureMessage }) {
    if (!testExecError) return;
    const { message } = testExecError;
    reportProblem(path, message || failureMessage.replace(/.*Test suite failed to run/, ''));
  }

  onRunComplete() {
    reportFinish();
  }
};
