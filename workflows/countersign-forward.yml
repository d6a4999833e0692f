# Tells the hub which pull request or issue to look at. Reviews, budgets and model keys live there.
name: countersign forward

on: # zizmor: ignore[dangerous-triggers] nothing of the finished run is checked out, downloaded or run
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, edited, labeled, unlabeled, closed, converted_to_draft]
  pull_request_review:
    types: [submitted, dismissed]
  issue_comment:
    types: [created]
  issues:
    types: [labeled]
  merge_group:
  workflow_run:
    workflows: [CI]
    types: [completed]
  check_suite: # CI outside Actions
    types: [completed]
  status:

permissions: {}

jobs:
  forward:
    name: countersign forward
    # Only saves jobs: the hub checks who is asking. Forks and Dependabot get no secrets on their own events.
    # An organisation's private members can show as NONE.
    if: >-
      github.event_name == 'merge_group' || github.event.workflow_run.event == 'pull_request' ||
      (github.event.workflow_run.pull_requests[0] &&
        github.event.workflow_run.head_branch != github.event.repository.default_branch) ||
      (github.event.check_suite.pull_requests[0] &&
        github.event.check_suite.head_branch != github.event.repository.default_branch) ||
      (github.event_name == 'status' && github.event.state != 'pending' && github.event.context != 'countersign' &&
        !contains(github.event.branches.*.name, github.event.repository.default_branch)) ||
      (github.event_name == 'issues' &&
        (startsWith(github.event.label.name, 'agent') || github.event.label.name == 'dual-review')) ||
      (github.event.pull_request.head.repo.full_name == github.repository && (
        (github.event_name == 'pull_request' && github.event.sender.login != 'dependabot[bot]' &&
          (!github.event.pull_request.draft || github.event.action == 'converted_to_draft') &&
          (github.event.action != 'edited' || github.event.changes.base) &&
          (!github.event.label || github.event.label.name == 'auto-merge-when-ready')) ||
        (github.event_name == 'pull_request_review' && github.event.review.user.type != 'Bot' &&
          (github.event.review.author_association != 'NONE' || github.event.organization) &&
          !startsWith(github.event.review.body, '<!-- countersign') && (github.event.review.state != 'commented' || github.event.review.body)))) ||
      (github.event.issue.pull_request && github.event.comment.user.type != 'Bot' &&
        (github.event.comment.author_association != 'NONE' || github.event.organization) &&
        !startsWith(github.event.comment.body, '<!-- countersign') &&
        (contains(github.event.comment.body, '/review') || contains(github.event.comment.body, 'rework') ||
          contains(github.event.comment.body, 'changes requested') || contains(github.event.comment.body, '/dismiss') ||
          contains(github.event.comment.body, '/hold') || contains(github.event.comment.body, '/resume')))
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write # only to keep a binary that was built from source; a released version needs none
    steps:
      - uses: OWNER/countersign@REF
        with:
          args: forward --hub OWNER/HUB
        env:
          GITHUB_TOKEN: ${{ github.token }}
          COUNTERSIGN_APP_ID: ${{ vars.COUNTERSIGN_APP_ID }}
          COUNTERSIGN_APP_PRIVATE_KEY: ${{ secrets.COUNTERSIGN_APP_PRIVATE_KEY }} # zizmor: ignore[secrets-outside-env]
          COUNTERSIGN_TOKEN: ${{ secrets.COUNTERSIGN_TOKEN || secrets.ORCHESTRATOR_PAT }} # zizmor: ignore[secrets-outside-env]
