// Edits the recommended policy as a user would: only notes may be written, and no file moved.
import { readFileSync, writeFileSync } from "node:fs";

const policy = JSON.parse(readFileSync("policy.json", "utf8"));
policy.tools.write_file.require = [
  { conditions: [{ path: "args.path", op: "regex", value: "/notes/[a-z]+\\.md$" }], on_deny: "Only notes may be written." },
];
delete policy.tools.move_file;
policy.hide = ["move_file"];
writeFileSync("policy.json", JSON.stringify(policy, null, 2));
