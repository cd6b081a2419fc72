name: Assayer
description: Runs the affected tests, reports the true coverage delta, and writes the missing tests on request. Needs no server.
branding:
  icon: check-circle
  color: green

inputs:
  token:
    description: A token that can write checks, contents and pull requests. With an App's token, approved commits start CI.
    default: ${{ github.token }}
  app-slug:
    description: The slug of the App whose token is given. Without it, Assayer asks GitHub.
    default: ""

outputs:
  reports:
    description: The folder with the check's lcov.info, cobertura.xml and junit.xml. Empty if no check ran.
    value: ${{ steps.assayer.outputs.reports }}

runs:
  using: composite
  steps:
    - name: Build Assayer
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        npm ci --omit=dev --ignore-scripts --no-audit --no-fund
        node scripts/build.mjs

    - name: Restore the records
      if: github.event_name != 'workflow_run'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/assayer/repositories/*/records
        key: assayer-v1-${{ runner.os }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: assayer-v1-${{ runner.os }}-

    - name: Run Assayer
      id: assayer
      shell: bash
      env:
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_APP_SLUG: ${{ inputs.app-slug }}
        INPUT_WORKFLOW_TOKEN: ${{ github.token }}
        INPUT_HANDOVER: ${{ runner.temp }}/assayer-handover/report.json
        INPUT_STARTED_RUNS: ${{ runner.temp }}/assayer-started-runs.jsonl
        ASSAYER_HOME: ${{ runner.temp }}/assayer
      # With exec, cancelling the run reaches Assayer, which then stops its tests.
      run: exec node "$GITHUB_ACTION_PATH/dist/app/action/main.js"

    - name: End the checks that are still open
      if: ${{ always() && (steps.assayer.outcome == 'cancelled' || steps.assayer.outcome == 'failure') }}
      shell: bash
      env:
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_APP_SLUG: ${{ inputs.app-slug }}
        INPUT_HANDOVER: ${{ runner.temp }}/assayer-handover/report.json
        INPUT_STARTED_RUNS: ${{ runner.temp }}/assayer-started-runs.jsonl
      run: exec node "$GITHUB_ACTION_PATH/dist/app/action/main.js" clean-up

    # Only a run that could not write to GitHub has left a report.
    - name: Hand the report over
      if: ${{ !cancelled() && github.event_name == 'pull_request' && !endsWith(github.api_url, '/api/v3') }}
      uses: actions/upload-artifact@v4
      with:
        name: assayer-handover
        path: ${{ runner.temp }}/assayer-handover/report.json
        if-no-files-found: ignore
        overwrite: true
        retention-days: 1

    # A local action must lie in the workspace.
    - name: Prepare the upload on Enterprise Server
      if: ${{ !cancelled() && github.event_name == 'pull_request' && endsWith(github.api_url, '/api/v3') }}
      shell: bash
      run: |
        mkdir -p "$GITHUB_WORKSPACE/.assayer-upload"
        cp "$GITHUB_ACTION_PATH/.github/actions/upload-on-server/action.yml" "$GITHUB_WORKSPACE/.assayer-upload/"

    - name: Hand the report over on Enterprise Server
      if: ${{ !cancelled() && github.event_name == 'pull_request' && endsWith(github.api_url, '/api/v3') }}
      uses: ./.assayer-upload

    # A comment's run would save a pull request's records into the default branch's cache.
    - name: Save the records
      if: ${{ !cancelled() && (github.event_name == 'push' || github.event_name == 'pull_request') }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/assayer/repositories/*/records
        key: assayer-v1-${{ runner.os }}-${{ github.run_id }}-${{ github.run_attempt }}
