name: MCP policy checks
description: Lint and test MCP gateway policies, and show what a pull request newly allows.

inputs:
  working-directory:
    description: The folder to run in.
    default: .
  lint:
    description: Whether to run `policy lint` (true or false).
    default: "true"
  test:
    description: Whether to run `policy test` (true or false).
    default: "true"
  diff:
    description: Whether to put `policy diff` in the job summary of a pull request (true or false).
    default: "true"
  paths:
    description: The policies or folders to lint and diff, one to a line.
    default: .
  traces:
    description: The traces or folders to replay, one to a line. Empty for those of every policy.
    default: ""
  fail-on:
    description: The least level of finding that fails the job (note, warning or error).
    default: warning
  mutate:
    description: Whether to fail if the traces would miss a small change to the policy (true or false).
    default: "false"
  fail-on-wider:
    description: Whether to fail a pull request that loosens a policy or a check without an approval (true or false).
    default: "false"
  sarif:
    description: A file to write lint's findings to as SARIF, from the working directory. Empty for none.
    default: ""

outputs:
  verdict:
    description: The diff's verdict (equivalent, wider, narrower, mixed or unknown); empty if no diff was made.
    value: ${{ steps.run.outputs.verdict }}

runs:
  using: composite
  steps:
    - id: key
      name: Name the build
      shell: bash
      env:
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/.github/action.sh" key
    - id: cache
      name: Restore the binary
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/mcp-policy
        key: mcp-policy-${{ runner.os }}-${{ runner.arch }}-${{ steps.key.outputs.key }}
    - name: Install policy
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/.github/action.sh" install
    # Before the checks, since a job that fails saves no cache at its end.
    - name: Save the binary
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/mcp-policy
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - id: run
      name: Check the policies
      shell: bash
      env:
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_LINT: ${{ inputs.lint }}
        INPUT_TEST: ${{ inputs.test }}
        INPUT_DIFF: ${{ inputs.diff }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_TRACES: ${{ inputs.traces }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_MUTATE: ${{ inputs.mutate }}
        INPUT_FAIL_ON_WIDER: ${{ inputs.fail-on-wider }}
        INPUT_SARIF: ${{ inputs.sarif }}
      run: bash "$GITHUB_ACTION_PATH/.github/action.sh" run
