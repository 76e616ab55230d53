#!/usr/bin/env bash
# The logic of action.yml. usage: action.sh key|install|run
# Inputs arrive in INPUT_* variables, and are never evaluated. It keeps to the bash 3.2 of macOS.
set -eo pipefail

home="${RUNNER_TEMP:?}/mcp-policy"

refuse() {
  echo "::error title=policy::$1"
  exit 2
}

# A misspelt "true" must not switch a check off.
is_on() {
  case "${!1:-$2}" in
    true | True | TRUE) return 0 ;;
    false | False | FALSE) return 1 ;;
    *) refuse "$1 must be true or false." ;;
  esac
}

# Sets `words` to the lines of $1 that are not blank.
split_lines() {
  words=()
  while read -r line; do
    line="${line%$'\r'}"
    if [ -n "$line" ]; then words+=("$line"); fi
  done <<<"$1"
}

# Whether the action is used at the tag of its own version.
is_release() {
  [ "$ACTION_REF" = "v$(sed -n 's/^version = "\(.*\)"/\1/p' "${GITHUB_ACTION_PATH:?}/Cargo.toml")" ]
}

# The same sources give the same key. A release has its own, so that who names a commit never gets a download.
key() {
  cd "${GITHUB_ACTION_PATH:?}"
  hash="$(find Cargo.toml Cargo.lock src schema -type f | LC_ALL=C sort | xargs cat | git hash-object --stdin)"
  if is_release; then origin=release; else origin=source; fi
  echo "key=$origin-$hash" >>"${GITHUB_OUTPUT:?}"
}

is_installed() {
  "$home/bin/policy" --version 2>/dev/null
}

# The runner's name in release.yml, or nothing.
release_target() {
  case "$RUNNER_OS-$RUNNER_ARCH" in
    Linux-X64) echo x86_64-unknown-linux-gnu ;;
    Linux-ARM64) echo aarch64-unknown-linux-gnu ;;
    macOS-X64) echo x86_64-apple-darwin ;;
    macOS-ARM64) echo aarch64-apple-darwin ;;
    Windows-X64) echo x86_64-pc-windows-msvc ;;
  esac
}

sha256() {
  if [ "$RUNNER_OS" = macOS ]; then shasum -a 256; else sha256sum; fi | cut -d ' ' -f 1
}

# Installs the release's binary, if the release has one.
download() {
  target="$(release_target)"
  if ! is_release || [ -z "$target" ]; then return; fi
  asset="policy-$target.tar.gz"
  release="${GITHUB_SERVER_URL:?}/${ACTION_REPOSITORY:?}/releases/download/$ACTION_REF"
  cd "$(mktemp -d "$RUNNER_TEMP/policy-release.XXXXXX")"
  for file in "$asset" SHA256SUMS; do
    if ! curl --fail --silent --show-error --location --retry 2 --max-time 120 --output "$file" "$release/$file"; then
      echo "Could not download $file of $ACTION_REF, so policy is built from source."
      return
    fi
  done
  if ! grep -qxF "$(sha256 <"$asset")  $asset" SHA256SUMS; then
    refuse "$asset does not have the checksum that $ACTION_REF lists. To build from source, use the action at a commit."
  fi
  mkdir -p "$home/bin"
  cd "$home/bin"
  tar -xzf - <"$OLDPWD/$asset"
  echo "Downloaded $asset of $ACTION_REF."
}

install() {
  if ! is_installed >/dev/null; then download; fi
  if ! is_installed; then
    command -v cargo >/dev/null || refuse "Building policy needs Rust. Install it in an earlier step."
    # From its own folder, so that a toolchain file in the user's repository does not apply.
    (cd "${GITHUB_ACTION_PATH:?}" && cargo install --locked --force --path . --root "$home")
  fi
  echo "$home/bin" >>"${GITHUB_PATH:?}"
}

# Every check runs, and the gravest exit code is the step's.
check() {
  code=0
  policy "$@" || code=$?
  if [ "$code" -gt "$worst" ]; then worst=$code; fi
}

compare() {
  report="$(mktemp "$RUNNER_TEMP/policy-diff.XXXXXX")"
  # In full, since a tag may be called `origin/main` too.
  options=(--base "refs/remotes/origin/$GITHUB_BASE_REF" --format markdown --output "$report")
  if is_on INPUT_FAIL_ON_WIDER false; then options+=(--fail-on wider); fi
  check diff "${options[@]}" -- "${paths[@]}"
  cat "$report" >>"${GITHUB_STEP_SUMMARY:?}"
  # A heading may say more than the verdict, or "looser checks" in place of `equivalent`.
  echo "verdict=$(sed -n '1{s/looser checks/equivalent/;s/^## policy diff: \([a-z]*\).*/\1/p;}' "$report")" >>"${GITHUB_OUTPUT:?}"
  case "$code" in
    0) ;;
    1) echo "::error title=policy diff::This change loosens a policy or a check, or may. The job summary shows what, and how to approve it." ;;
    *) echo "::error title=policy diff::The change could not be compared. The log says why." ;;
  esac
}

run() {
  cd -- "${INPUT_WORKING_DIRECTORY:-.}"
  export PATH="$home/bin:$PATH"
  worst=0 code=
  split_lines "${INPUT_PATHS:-.}"
  paths=("${words[@]}")
  if is_on INPUT_FAIL_ON_WIDER false && ! is_on INPUT_DIFF true; then refuse "fail-on-wider needs diff."; fi
  if [ -n "$INPUT_SARIF" ] && ! is_on INPUT_LINT true; then refuse "sarif needs lint."; fi
  if is_on INPUT_LINT true; then
    options=(--format github)
    # The format is then the file's. On a runner the log still gets annotations.
    if [ -n "$INPUT_SARIF" ]; then options=(--format sarif --output="$INPUT_SARIF"); fi
    check lint "${options[@]}" --fail-on="${INPUT_FAIL_ON:-warning}" -- "${paths[@]}"
  fi
  if is_on INPUT_TEST true; then
    options=(--format github)
    if is_on INPUT_MUTATE false; then options+=(--mutate); fi
    split_lines "$INPUT_TRACES"
    check test "${options[@]}" -- "${words[@]}"
  fi
  if is_on INPUT_DIFF true && [ -n "$GITHUB_BASE_REF" ]; then
    # That event checks out the base itself, which would always come out as equivalent.
    if [ "$GITHUB_EVENT_NAME" = pull_request_target ]; then refuse "The diff needs the pull_request event."; fi
    compare
  fi
  if [ -z "$code" ]; then refuse "No check ran: lint and test are off, and the diff needs a pull request."; fi
  exit "$worst"
}

case "$1" in
  key | install | run) "$1" ;;
  *) refuse "usage: action.sh key|install|run" ;;
esac
