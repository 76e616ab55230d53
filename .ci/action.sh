# shellcheck shell=bash source=.ci/common.sh
# The action's script, with the variables that a runner would set.
. "$SOURCE/.ci/common.sh"
export GITHUB_ACTIONS=true GITHUB_ACTION_PATH="$SOURCE" RUNNER_TEMP="$PWD/runner temp" GITHUB_EVENT_NAME=pull_request GITHUB_BASE_REF=main
export GITHUB_OUTPUT="$PWD/output" GITHUB_PATH="$PWD/path" GITHUB_STEP_SUMMARY="$PWD/summary.md"
mkdir "$RUNNER_TEMP"
action=(bash "$SOURCE/.github/action.sh")

tag="v$("$POLICY" --version | cut -d ' ' -f 2)"
ACTION_REF=main "${action[@]}" key
ACTION_REF="$tag" "${action[@]}" key
expect 0 '^key=source-[0-9a-f]\{40\}' cat "$GITHUB_OUTPUT"
expect 0 '^key=release-[0-9a-f]\{40\}' cat "$GITHUB_OUTPUT"

# A release of the debug binary, packed as release.yml packs it, on a loopback server.
release="$PWD/site/owner/repository/releases/download/$tag"
asset=policy-x86_64-unknown-linux-gnu.tar.gz
mkdir -p "$release"
tar -C "$(dirname "$POLICY")" -cf - ./policy | gzip --fast >"$release/$asset"
(cd "$release" && sha256sum -- "$asset" >SHA256SUMS)
python3 -u -m http.server --bind 127.0.0.1 --directory site 0 >server.log 2>&1 &
server=$!
trap 'kill "$server"' EXIT
until port="$(grep -o -m 1 'port [0-9]*' server.log)"; do
  kill -0 "$server"
  sleep 0.1
done
export GITHUB_SERVER_URL="http://127.0.0.1:${port#port }" no_proxy="127.0.0.1,${no_proxy:-}"
export ACTION_REPOSITORY=owner/repository ACTION_REF="$tag" RUNNER_OS=Linux RUNNER_ARCH=X64
installed="$RUNNER_TEMP/mcp-policy"

expect 0 "^Downloaded $asset" "${action[@]}" install
cmp "$POLICY" "$installed/bin/policy"
rm -r "$installed"

# This cargo shows that a build is started, without the minutes that one takes.
mkdir no-build
printf '#!/bin/sh\necho would build\nexit 9\n' >no-build/cargo
chmod +x no-build/cargo
no_build=(env PATH="$PWD/no-build:$PATH")
expect 9 'would build' "${no_build[@]}" ACTION_REF=main "${action[@]}" install
expect 9 'would build' "${no_build[@]}" RUNNER_ARCH=ARM "${action[@]}" install

echo changed >>"$release/$asset"
expect 2 'does not have the checksum' "${no_build[@]}" "${action[@]}" install
: >"$release/SHA256SUMS"
expect 2 'does not have the checksum' "${no_build[@]}" "${action[@]}" install
rm "$release/SHA256SUMS"
expect 9 'Could not download SHA256SUMS' "${no_build[@]}" "${action[@]}" install
test ! -e "$installed"

rm "$release/$asset"
expect 0 Installed "${action[@]}" install
expect 0 '^policy [0-9]' "${no_build[@]}" "${action[@]}" install

enter_project
git update-ref refs/remotes/origin/main HEAD
expect 0 "0 survived" env INPUT_MUTATE=true INPUT_FAIL_ON_WIDER=true "${action[@]}" run

# The change below breaks a guarantee, which would fail the job whatever the diff says.
git rm --quiet guarantees.toml
git commit --quiet --message unguarded
git update-ref refs/remotes/origin/main HEAD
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
expect 1 '^::warning file=policy.json,line=3' env INPUT_SARIF="reports/a b.sarif" "${action[@]}" run
expect 0 '"ruleId": "default-allow"' cat "reports/a b.sarif"
expect 2 'sarif needs lint' env INPUT_SARIF=policy.sarif INPUT_LINT=false "${action[@]}" run
