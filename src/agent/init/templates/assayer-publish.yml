name: Assayer publish
on:
  workflow_run:
    workflows: [Assayer]
    types: [completed]
permissions:
  actions: read
  checks: write
  contents: read
  pull-requests: write
jobs:
  publish:
    if: github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: OWNER/assayer@REF
