# The manifest from which `assayer setup` registers the GitHub App.
name: Assayer
description: Runs the affected tests on every push, reports the true coverage delta, and writes the missing tests on request.
public: false

default_permissions:
  # The reports of external suites, among the artifacts of workflow runs.
  actions: read
  # Check runs, annotations and buttons.
  checks: write
  # Fetching, proposal branches and approved commits.
  contents: write
  # Comments, reactions and reviews.
  pull_requests: write
  # To hear of comments, and to read acceptance criteria in linked issues.
  issues: read
  # To hear of merge groups.
  merge_queues: read
  # To look up who has write access.
  metadata: read

# `installation` and `installation_repositories` always arrive, and must not be listed.
default_events:
  - check_run
  - check_suite
  - issue_comment
  - merge_group
  - pull_request
  - push
