name: Assayer
on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, closed]
  push:
    branches: [main]
  issue_comment:
    types: [created]
  merge_group:
permissions:
  actions: read # Only for external suites.
  checks: write
  contents: write
  issues: read
  pull-requests: write
concurrency:
  group: assayer-${{ github.event.comment.id || github.event.number || github.event.schedule || github.ref }}
  cancel-in-progress: true
jobs:
  assayer:
    if: github.event_name != 'issue_comment' || (github.event.issue.pull_request && contains(github.event.comment.body, '/test-coverage'))
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: OWNER/assayer@REF
