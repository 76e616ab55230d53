# shellcheck shell=bash source=.ci/common.sh
# The action's script, with the variables that a runner would set.
. "$SOURCE/.ci/common.sh"
export GITHUB_ACTIONS=true GITHUB_ACTION_PATH="$SOURCE" RUNNER_TEMP="$PWD/runner temp" GITHUB_EVENT_NAME=pull_request GITHUB_BASE_REF=main
export GITHUB_OUTPUT="$PWD/output" GITHUB_PATH="$PWD/path" GITHUB_STEP_SUMMARY="$PWD/summary.md"
mkdir "$RUNNER_TEMP"
action=(bash "$SOURCE/.github/action.sh")

"${action[@]}" key
expect 0 '^key=[0-9a-f]\{40\}' cat "$GITHUB_OUTPUT"
expect 0 Installed "${action[@]}" install
expect 0 '^policy [0-9]' "${action[@]}" install

enter_project
git update-ref refs/remotes/origin/main HEAD
expect 0 "0 survived" env INPUT_MUTATE=true INPUT_FAIL_ON_WIDER=true "${action[@]}" run

sed -i 's/"dev", "staging"/"dev", "staging", "qa"/' policy.json
git commit --quiet --all --message widen
expect 0 '^wider' "${action[@]}" run
expect 0 '^## policy diff: wider' cat "$GITHUB_STEP_SUMMARY"
expect 0 '^verdict=wider' cat "$GITHUB_OUTPUT"
expect 1 '^::error title=policy diff' env INPUT_FAIL_ON_WIDER=true "${action[@]}" run
expect 2 'true or false' env INPUT_FAIL_ON_WIDER=ture "${action[@]}" run
expect 2 'No check ran' env INPUT_LINT=false INPUT_TEST=false GITHUB_BASE_REF= "${action[@]}" run

# shellcheck disable=SC2016 # an input is a path, whatever it looks like
expect 2 'no such file' env INPUT_PATHS='$(touch ran); touch ran' "${action[@]}" run
test ! -e ran

sed -i 's/"default": "deny"/"default": "allow"/' policy.json
expect 1 '^::warning file=policy.json,line=3' "${action[@]}" run
