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
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      actions: read # whether a lease's run has ended
      contents: write # the state branch
      issues: write # to say why an issue waits
      pull-requests: read # whether the issue has its pull request
    outputs:
      work: ${{ steps.countersign.outputs.work }}
    steps:
      - id: countersign
        uses: OWNER/countersign@REF
        env:
          GITHUB_TOKEN: ${{ github.token }}
          COUNTERSIGN_TOKEN: ${{ secrets.COUNTERSIGN_TOKEN || secrets.GH_PAT || secrets.ORCHESTRATOR_PAT }}
          COUNTERSIGN_APP_ID: ${{ vars.COUNTERSIGN_APP_ID }}
          COUNTERSIGN_APP_PRIVATE_KEY: ${{ secrets.COUNTERSIGN_APP_PRIVATE_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          CLAUDE_CODE_OAUTH_TOKEN: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}
          CODEX_AUTH_JSON: ${{ secrets.CODEX_AUTH_JSON }}
      - if: ${{ !cancelled() && steps.countersign.outputs.work }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: countersign-briefs
          path: ${{ runner.temp }}/countersign-work
          overwrite: true
          retention-days: 1

  write:
    name: countersign write
    needs: step
    if: ${{ !cancelled() && needs.step.outputs.work }}
    strategy:
      fail-fast: false
      matrix:
        order: ${{ fromJSON(needs.step.outputs.work) }}
    permissions: # the most that rework-auto.yml gives any of its jobs
      actions: read
      checks: read
      contents: write
      issues: write
      pull-requests: write
      statuses: write
    uses: ./.github/workflows/rework-auto.yml
    with:
      order: ${{ toJSON(matrix.order) }}
    secrets:
      COUNTERSIGN_TOKEN: ${{ secrets.COUNTERSIGN_TOKEN || secrets.GH_PAT || secrets.ORCHESTRATOR_PAT }}
      COUNTERSIGN_APP_PRIVATE_KEY: ${{ secrets.COUNTERSIGN_APP_PRIVATE_KEY }}
      COUNTERSIGN_REVIEWER_TOKEN: ${{ secrets.COUNTERSIGN_REVIEWER_TOKEN }}
      ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      CLAUDE_CODE_OAUTH_TOKEN: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}
      CODEX_AUTH_JSON: ${{ secrets.CODEX_AUTH_JSON }}
