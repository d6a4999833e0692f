# Takes the next step when CI ends or the merge label changes, and once a day for everything else.
name: countersign scores

on: # zizmor: ignore[dangerous-triggers] nothing of the finished run is checked out, downloaded or run
  workflow_run:
    workflows: [CI]
    types: [completed]
  check_suite: # CI outside Actions
    types: [completed]
  status:
  pull_request:
    types: [labeled, unlabeled, closed, converted_to_draft]
  schedule:
    - cron: "17 6 * * *"
  workflow_dispatch:
  repository_dispatch:
    types: [reconcile, pr-merged, score-event]

permissions: {}

jobs:
  step:
    name: countersign scores
    if: >-
      contains(fromJSON('["schedule", "workflow_dispatch", "repository_dispatch"]'), github.event_name) ||
      github.event.workflow_run.event == 'pull_request' ||
      (github.event.workflow_run.pull_requests[0] &&
        github.event.workflow_run.head_branch != github.event.repository.default_branch) ||
      (github.event.check_suite.pull_requests[0] &&
        github.event.check_suite.head_branch != github.event.repository.default_branch) ||
      (github.event_name == 'status' && github.event.state != 'pending' && github.event.context != 'countersign' &&
        !contains(github.event.branches.*.name, github.event.repository.default_branch)) ||
      (github.event.pull_request.head.repo.full_name == github.repository &&
        github.event.sender.login != 'dependabot[bot]' &&
        (!github.event.label || github.event.label.name == 'auto-merge-when-ready'))
    permissions: { actions: read, checks: read, contents: write, issues: write, pull-requests: write, statuses: write }
    uses: ./.github/workflows/cross-review-dispatch.yml # zizmor: ignore[secrets-inherit] it names those it uses
    secrets: inherit
