# Enterprise Server needs version 3 of the upload, and github.com fails any job whose actions so much as name it.
# GitHub reads a local action only when its step runs, so that version is named here and not in the main action.yml.
name: Hand Assayer's report over on Enterprise Server
description: A step of the main action.yml.

runs:
  using: composite
  steps:
    - uses: actions/upload-artifact@v3
      with:
        name: assayer-handover
        path: ${{ runner.temp }}/assayer-handover/report.json
        if-no-files-found: ignore
        retention-days: 1
