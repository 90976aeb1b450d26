# `uv tool install` ignores uv.lock, so users get versions that the other workflows never see.
name: Tests on the newest versions

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # The tag follows Python's newest release. The rest is as in checks.yml.
    container:
      image: python:3-bookworm
      options: --init
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Take the newest versions that pyproject.toml allows
        run: |
          pip install -q uv
          uv lock --upgrade
      - name: Run the tests
        run: |
          source .ci/install
          uv run python --version
          uv run pytest -n auto
