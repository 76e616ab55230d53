# Copy this to .github/workflows/, and put the action's repository and a commit of it in place of the placeholders.
# Make the job a required check. Anyone can write an approval, so the control is who must review one. In .github/CODEOWNERS:
#   /.policy/approvals/  @OWNER/security
#   /.github/            @OWNER/security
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
    permissions:
      contents: read
      security-events: write # to upload SARIF
      actions: read # for that upload too, in a private repository
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # the diff needs the base branch
          persist-credentials: false
      - uses: OWNER/REPOSITORY@0000000000000000000000000000000000000000
        with:
          mutate: true
          fail-on-wider: true
          sarif: policy.sarif
      # Without code scanning in your repository, remove this step and the two permissions for it.
      - name: Upload the findings, also when they failed the job
        if: ${{ !cancelled() && hashFiles('policy.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@1fc58d04a4d4374f921bdac573c3811c240f9c26 # v4.39.2
        with:
          sarif_file: policy.sarif
          category: policy-lint
