// Reads Vitest's tasks, which its runners and its reporters see alike.
'use strict';

/** From the outermost suite to the task itself. Before Vitest 2, the file was a suite. */
const lineage = (task) => (task && !task.filepath ? [...lineage(task.suite), task] : []);

function describe(test) {
  const outer = [test.file, ...lineage(test).slice(0, -1)];
  const setUp = outer.find(({ result }) => result?.errors?.length);
  const state = test.result?.state;
  let status = 'skipped';
  if (state === 'fail') status = 'failed';
  else if (state === 'pass') status = test.fails ? 'skipped' : 'passed';
  else if (setUp && test.mode !== 'todo') status = 'broken';
  const failed = { failed: test, broken: setUp }[status];
  return {
    file: test.file.filepath,
    titles: lineage(test).map(({ name }) => name),
    line: test.location?.line,
    status,
    error: failed?.result.errors?.[0],
  };
}

module.exports = { describe, lineage };
