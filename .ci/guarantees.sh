# shellcheck shell=bash source=.ci/common.sh
# What is proved holds on real servers. Everything happens in the current folder.
. "$SOURCE/.ci/common.sh"

mkdir sdk
(cd sdk && expect 0 "none past proved ones" python3 "$SOURCE/.ci/sdk/respell.py" "$POLICY")

cp "$SOURCE"/.ci/mcp/* .
npm install --silent --no-audit --no-fund --ignore-scripts
mkdir -p filesystem/files/app
cd filesystem
root="$(pwd -P)/files"
server=(node ../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js "$root")
echo secret >files/app/key.pem
cat >guarantees.toml <<TOML
[[guarantee]]
name = "Files change only in the app"
categories = ["write", "destructive"]
always = [{ path = ["args.path", "args.source", "args.destination"], op = "under", value = "$root/app" }]

[[guarantee]]
name = "Keys are never touched"
except = ["list_allowed_directories"]
never = [{ path = ["args.path", "args.paths[]", "args.source", "args.destination"], op = "glob", value = "*.pem" }]
TOML
expect 0 "Wrote .* tools" "$POLICY" catalog -o tools.json -- "${server[@]}"
expect 0 "hid .read_multiple_files" "$POLICY" init --guarantees guarantees.toml -o policy.json
expect 0 "Proved 2 guarantees" "$POLICY" test
expect 0 "no findings" "$POLICY" lint

# usage: send TOOL ARGUMENTS
send() {
  echo "{\"tool\": \"$1\", \"args\": $2}" >call.json
  node ../send.mjs call.json "$POLICY" record -o log.jsonl --enforce policy.json -- "${server[@]}"
}
for name in "My File.md" "[id].tsx"; do
  expect 0 "Successfully wrote" send write_file "{\"path\": \"$root/app/$name\", \"content\": \"text\"}"
  test -e "files/app/$name"
done
expect 1 "Files change only in the app: .path. must have no" send write_file "{\"path\": \"$root/app/../out.md\", \"content\": \"text\"}"
expect 1 "Keys are never touched: .source. must not match" send move_file "{\"source\": \"$root/app/key.pem\", \"destination\": \"$root/app/key.txt\"}"
test ! -e files/out.md
test ! -e files/app/key.txt
