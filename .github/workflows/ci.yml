name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      matrix:
        node: [20, 24]
    steps:
      # This is a setting of the host, which a job in a container could not change.
      - name: Allow the user namespaces that bubblewrap needs
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      # In Debian, as the App's image is. Ubuntu's Chromium is a snap, which cannot start in the sandbox.
      - name: Lint and test
        run: |
          docker run --rm --init \
            --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined \
            --volume "$PWD:/checkout:ro" --volume "$(type -P micromamba):/usr/local/bin/micromamba:ro" --env CI \
            node:${{ matrix.node }}-bookworm \
            bash -c 'cp -r /checkout /assayer && bash /assayer/.ci/run ${{ matrix.node == 24 && '--install' || '' }}'
