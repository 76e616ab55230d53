# The hooks find their own files: a changed catalog or configuration concerns policies that did not change.
# They always run, since pre-commit matches no pattern against a file that is deleted.
- id: policy-lint
  name: policy lint
  description: Validate MCP gateway policies and flag risk.
  entry: policy lint --tracked
  language: rust
  always_run: true
  pass_filenames: false

- id: policy-fix
  name: policy lint --fix
  description: Lint MCP gateway policies, and fix what can be fixed safely.
  entry: policy lint --tracked --fix
  language: rust
  always_run: true
  pass_filenames: false

- id: policy-test
  name: policy test
  description: Replay recorded calls, check their expected decisions, and prove guarantees.
  entry: policy test --tracked
  language: rust
  always_run: true
  pass_filenames: false
