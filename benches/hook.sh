#!/usr/bin/env bash
# The usual hand-written hook, as a peer for `policy hook`.
if jq -r .tool_input.command | grep -qE 'rm -rf|sudo|\.env'; then
  echo denied
  exit 2
fi
