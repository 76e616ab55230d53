# shellcheck shell=bash source=.ci/common.sh
# Lint's own witnesses get through to a real server and a real database. Everything happens in the current folder.
. "$SOURCE/.ci/common.sh"
cp "$SOURCE"/.ci/mcp/* .
npm install --silent --no-audit --no-fund --ignore-scripts

# usage: draft TOOL ARGUMENT PATTERN
draft() {
  python3 - "$@" >policy.json <<'PYTHON'
import json, sys
tool, argument, pattern = sys.argv[1:]
rules = {
    "require": [{"conditions": [{"path": f"args.{argument}", "op": "regex", "value": pattern}]}],
    "limits": [{"counter": "calls", "window": "minute", "max": 10}],
}
print(json.dumps({"version": "1", "default": "deny", "tools": {tool: rules}}, indent=2))
PYTHON
}

# usage: save_witness RULE   Writes the last call of that rule's witness to witness.json.
save_witness() {
  expect 1 "\"rule\": \"$1\"" "$POLICY" lint policy.json --format json
  python3 - "$1" "$log" >witness.json <<'PYTHON'
import json, sys
rule, report = sys.argv[1:]
[finding] = [finding for finding in json.load(open(report))["findings"] if finding["rule"] == rule]
print(json.dumps(finding["witness"][-1]))
PYTHON
}

# The server may write anywhere in files/, and the policy means to hold it to files/notes/.
mkdir -p filesystem/files/notes
cd filesystem
root="$(pwd -P)/files"
server=(node ../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js "$root")
send() { node ../send.mjs "$1" "$POLICY" record -o "$2" --enforce policy.json -- "${server[@]}"; }
outside_notes() { find files -type f -not -path 'files/notes/*'; }

expect 0 "Wrote .* tools" "$POLICY" catalog -o tools.json -- "${server[@]}"
draft write_file path "^$(python3 -c 'import re, sys; print(re.escape(sys.argv[1]))' "$root")/notes/"
save_witness path-escape
expect 0 "Successfully wrote" send witness.json leaky.jsonl
expect 0 "^files/" outside_notes
rm "$(outside_notes)"

expect 0 "no findings" "$POLICY" lint policy.json --fix
expect 1 "^refused" send witness.json fixed.jsonl
grep -q '"rule":"/tools/write_file/deny_if' fixed.jsonl
test -z "$(outside_notes)"
echo "{\"tool\": \"write_file\", \"args\": {\"path\": \"$root/notes/today.md\", \"content\": \"text\"}}" >ordinary.json
expect 0 "Successfully wrote" send ordinary.json fixed.jsonl
test -e files/notes/today.md

mkdir ../sqlite
cd ../sqlite
cat >tools.json <<'JSON'
[{"name": "query", "description": "Run SQL on a SQLite database.",
  "inputSchema": {"type": "object", "properties": {"sql": {"type": "string"}}, "required": ["sql"]}}]
JSON

# usage: run_witness METHOD   `execute` takes one statement, and `executescript` several.
run_witness() {
  python3 - "$1" <<'PYTHON'
import json, sqlite3, sys
database = sqlite3.connect(":memory:")
database.executescript("CREATE TABLE example (id INTEGER); INSERT INTO example VALUES (7), (8);")
before = list(database.iterdump())
sql = json.load(open("witness.json"))["args"]["sql"]
getattr(database, sys.argv[1])(sql)
print("data is the same" if list(database.iterdump()) == before else "data changed", "after", sql)
PYTHON
}

draft query sql '(?i)^select\s'
save_witness sql-write
expect 0 "^data changed" run_witness executescript

draft query sql '(?i)^(select|with)\s[^;]*$'
save_witness sql-write
expect 0 "^data changed" run_witness execute
