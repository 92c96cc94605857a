- id: fidelity
  name: fidelity check
  description: Refuse a commit that claims a task which the code does not deliver.
  entry: fidelity check
  language: python
  # A task can be broken by a change to any file, or by the loss of one.
  pass_filenames: false
  always_run: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
