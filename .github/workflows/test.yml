name: Test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make lint test

  container:
    runs-on: ubuntu-latest
    env:
      PYTEST_ADDOPTS: tests/system/test_container.py
      # Called as COMMAND ANSWERS TRUTH OUTPUT_DIR, with paths under these two mounts.
      PAN_EVALUATOR: >-
        docker run --rm -v /tmp:/tmp -v ${{ github.workspace }}:${{ github.workspace }}:ro
        ghcr.io/pan-webis-de/pan24-generative-authorship-evaluator evaluator
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make system-test
