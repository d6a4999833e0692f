# Gives an issue to an agent when someone with write access labels it.
name: countersign route issue

on:
  issues:
    types: [labeled]
  repository_dispatch:
    types: [route-issue]

permissions: {}

jobs:
  step:
    name: countersign route
    if: >-
      github.event_name != 'issues' || github.event.label.name == 'agent' ||
      github.event.label.name == 'dual-review' || startsWith(github.event.label.name, 'agent:') ||
      startsWith(github.event.label.name, 'agent-')
    permissions: { actions: read, checks: read, contents: write, issues: write, pull-requests: write, statuses: write }
    uses: ./.github/workflows/cross-review-dispatch.yml # zizmor: ignore[secrets-inherit] it names those it uses
    secrets: inherit
