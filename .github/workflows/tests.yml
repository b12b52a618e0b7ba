name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  quick:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # With CI set, a test that needs what this system lacks would fail and not be skipped.
      - name: Set up as a user would, and run the quick tests
        run: env -u CI python bootstrap.py test --quick
      # The other checks open the window, which needs OpenGL.
      - name: Use it on Windows
        if: runner.os == 'Windows'
        run: .venv/Scripts/python .ci/on_windows.py simulate_analyze_export classroom_with_resets
      - name: Lint, types and the lowest versions
        if: runner.os == 'Linux'
        run: |
          .venv/bin/ruff check .
          .venv/bin/ruff format --check .
          bash .ci/types
          bash .ci/javascript
          env -u CI bash .ci/lowest
