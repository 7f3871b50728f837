# Builds the packages for a version tag and attaches them to a draft release.
# It has not been run yet.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, python: .venv-bundle-win32/Scripts/python, cli: LogitDesk/logitdesk-cli.exe }
          - { os: macos-latest, python: .venv-bundle-darwin/bin/python, cli: LogitDesk.app/Contents/MacOS/logitdesk-cli }
          # A Linux bundle runs on no glibc older than its builder's.
          - { os: ubuntu-24.04, python: .venv-bundle-linux/bin/python, cli: LogitDesk/logitdesk-cli }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - run: python tools/dev.py bundle
      - name: Smoke test
        run: ${{ matrix.python }} -m tools.release.smoke "$GITHUB_WORKSPACE/dist/${{ matrix.cli }}"
      - if: runner.os == 'Linux'
        run: python -m pip wheel --no-deps --wheel-dir dist .
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.os }}
          path: |
            dist/LogitDesk-*
            dist/*.whl
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: packages
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" packages/* --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
