// Loaded through NODE_OPTIONS into every Node process of a run.
'use strict';
const { env } = process;

if (env._FIDELITY_JOURNAL && require('node:fs').existsSync(env._FIDELITY_JOURNAL)) {
  const tracer = require('./tracer.cjs');
  const startedBy = env[tracer.TEST_VARIABLE];
  if (startedBy) {
    tracer.install(String.prototype, tracer.probeFor(startedBy));
  } else if (env._FIDELITY_NODE_TEST && env.NODE_TEST_CONTEXT) {
    // Tests that this file's tests run in turn are not the project's.
    delete env._FIDELITY_NODE_TEST;
    require('./node-runner.cjs');
  }
}
