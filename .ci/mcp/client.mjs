// usage: node client.mjs COMMAND…   Calls the filesystem server that the command starts.
import assert from "node:assert/strict";
import { resolve } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "ci", version: "1" });
await client.connect(new StdioClientTransport({ command, args }));
const call = (name, path, rest) => client.callTool({ name, arguments: { path: resolve("files", path), ...rest } });

const names = (await client.listTools()).tools.map((tool) => tool.name);
assert(names.includes("write_file") && !names.includes("move_file"));

const content = `é 😀 ghp_${"a".repeat(36)}`;
assert(!(await call("write_file", "notes/today.md", { content })).isError);
assert.equal((await call("read_text_file", "notes/today.md")).content[0].text, content);
assert((await call("read_text_file", "missing.md")).isError);
assert((await call("move_file", "notes/today.md")).isError);

const denied = await call("write_file", "outside.md", { content });
assert(denied.isError);
assert.equal(denied.content[0].text, "Only notes may be written.");

await client.close();
console.log("every answer was as expected");
