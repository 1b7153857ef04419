name: Submit to TIRA

on:
  workflow_dispatch:
    inputs:
      year:
        description: The task's year in tira.yml (empty for its main task)
        default: ""

permissions:
  contents: read

jobs:
  submit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Log in
        env:
          TIRA_CLIENT_TOKEN: ${{ secrets.TIRA_CLIENT_TOKEN }}
        run: |
          make .venv/tira/.installed
          .venv/tira/bin/tira-cli login --token "$TIRA_CLIENT_TOKEN"
      - name: Dry run, then upload
        env:
          YEAR: ${{ inputs.year }}
        run: make submit
