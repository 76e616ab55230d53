# Copy this to .github/workflows/, and put the action's repository and a commit of it in place of the placeholders.
name: Policy

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  policy:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # the diff needs the base branch
          persist-credentials: false
      - uses: OWNER/REPOSITORY@0000000000000000000000000000000000000000
        with:
          mutate: true
          fail-on-wider: true
