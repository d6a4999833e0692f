# Reviews pull requests and obeys writers' commands. The other countersign workflows call this one.
# It never checks out or runs a pull request's code. Leases keep two runs from doing the same work.
name: countersign review

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, edited]
  pull_request_review:
    types: [submitted, dismissed]
  issue_comment:
    types: [created]
  merge_group:
  repository_dispatch:
    types: [cross-review, rework-request, merge-group]
  workflow_call:
    inputs:
      due: { description: The caller has filtered the event, type: boolean, default: true }

permissions: {}

jobs:
  step:
    name: countersign step
    # Only saves jobs: the step checks who is asking. Forks and Dependabot get no secrets on their own events.
    # An organisation's private members can show as NONE.
    if: >-
      inputs.due || github.event_name == 'repository_dispatch' || github.event_name == 'merge_group' ||
      (github.event.pull_request.head.repo.full_name == github.repository && (
        (github.event_name == 'pull_request' && !github.event.pull_request.draft &&
          github.event.sender.login != 'dependabot[bot]' && (github.event.action != 'edited' || github.event.changes.base)) ||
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
    timeout-minutes: 60
    permissions:
      actions: read # CI logs, and whether a lease's run has ended
      checks: read # CI results
      contents: write # the state branch, and merging
      issues: write # comments, labels and the summary issue
      pull-requests: write # the review
      statuses: write # the countersign status
    outputs:
      work: ${{ steps.countersign.outputs.matrix }}
    steps:
      - id: countersign
        uses: OWNER/countersign@REF
        env:
          GITHUB_TOKEN: ${{ github.token }}
          COUNTERSIGN_APP_ID: ${{ vars.COUNTERSIGN_APP_ID }}
          COUNTERSIGN_APP_PRIVATE_KEY: ${{ secrets.COUNTERSIGN_APP_PRIVATE_KEY }} # zizmor: ignore[secrets-outside-env]
          COUNTERSIGN_TOKEN: ${{ secrets.COUNTERSIGN_TOKEN || secrets.GH_PAT || secrets.ORCHESTRATOR_PAT }} # zizmor: ignore[secrets-outside-env]
          COUNTERSIGN_REVIEWER_TOKEN: ${{ secrets.COUNTERSIGN_REVIEWER_TOKEN }} # zizmor: ignore[secrets-outside-env]
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }} # zizmor: ignore[secrets-outside-env]
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env]
          CLAUDE_CODE_OAUTH_TOKEN: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }} # zizmor: ignore[secrets-outside-env]
          CODEX_AUTH_JSON: ${{ secrets.CODEX_AUTH_JSON }} # zizmor: ignore[secrets-outside-env]
          TELEGRAM_BOT_TOKEN: ${{ secrets.TELEGRAM_BOT_TOKEN }} # zizmor: ignore[secrets-outside-env]
          TELEGRAM_CHAT_ID: ${{ secrets.TELEGRAM_CHAT_ID }} # zizmor: ignore[secrets-outside-env]
          SLACK_WEBHOOK_URL: ${{ secrets.SLACK_WEBHOOK_URL }} # zizmor: ignore[secrets-outside-env]
          DISCORD_WEBHOOK_URL: ${{ secrets.DISCORD_WEBHOOK_URL }} # zizmor: ignore[secrets-outside-env]
      - if: ${{ !cancelled() && steps.countersign.outputs.work }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: countersign-briefs
          path: ${{ runner.temp }}/countersign-work
          overwrite: true
          retention-days: 1
      - if: ${{ !cancelled() && steps.countersign.outputs.report }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: countersign-report
          path: ${{ steps.countersign.outputs.report }}
          overwrite: true
          retention-days: 7

  write:
    name: countersign write
    needs: step
    if: ${{ !cancelled() && needs.step.outputs.work }}
    strategy:
      fail-fast: false
      matrix:
        order: ${{ fromJSON(needs.step.outputs.work || '[]') }}
    permissions: { actions: read, checks: read, contents: write, issues: write, pull-requests: write, statuses: write }
    uses: ./.github/workflows/rework-auto.yml
    with:
      order: ${{ matrix.order }}
    secrets:
      COUNTERSIGN_TOKEN: ${{ secrets.COUNTERSIGN_TOKEN || secrets.GH_PAT || secrets.ORCHESTRATOR_PAT }}
      COUNTERSIGN_APP_PRIVATE_KEY: ${{ secrets.COUNTERSIGN_APP_PRIVATE_KEY }}
      COUNTERSIGN_REVIEWER_TOKEN: ${{ secrets.COUNTERSIGN_REVIEWER_TOKEN }}
      ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      CLAUDE_CODE_OAUTH_TOKEN: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}
      CODEX_AUTH_JSON: ${{ secrets.CODEX_AUTH_JSON }}
