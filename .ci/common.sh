# shellcheck shell=bash
# For the scripts that `run` starts, each in an empty folder, with the checkout in SOURCE and the debug binary in POLICY.
set -euo pipefail

export GIT_AUTHOR_NAME=ci GIT_AUTHOR_EMAIL=ci@example.com GIT_COMMITTER_NAME=ci GIT_COMMITTER_EMAIL=ci@example.com
log="$PWD/last.log"

# usage: expect CODE TEXT COMMAND…
expect() {
  local code=0
  "${@:3}" >"$log" 2>&1 || code=$?
  if [ "$code" -ne "$1" ] || ! grep -q -- "$2" "$log"; then
    cat "$log"
    echo "FAILED: \`${*:3}\` exited $code; wanted $1 and \"$2\""
    exit 1
  fi
  echo "ok: $2"
}

# Enters a new repository that holds the test-runner example.
enter_project() {
  cp -r "$SOURCE/examples/test-runner" project
  cd project
  git init --quiet --initial-branch main
  git add .
  git commit --quiet --message first
}
