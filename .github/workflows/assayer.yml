# Assayer on its own pull requests. The Action comes from the default branch, so a pull request cannot change its judge.
name: Assayer

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, closed]
  push:
    branches: [main]
  issue_comment:
    types: [created]

permissions:
  checks: write
  contents: write
  issues: read
  pull-requests: write

concurrency:
  group: assayer-${{ github.event.comment.id || github.event.number || github.ref }}
  cancel-in-progress: true

jobs:
  assayer:
    if: github.event_name != 'issue_comment' || (github.event.issue.pull_request && contains(github.event.comment.body, '/test-coverage'))
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - name: Allow the user namespaces that bubblewrap needs
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: ./
