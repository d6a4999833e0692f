# Posts screenshots from before and after a pull request: once a rework passes CI, or on /visual.
# `capture` runs the pull request's code and pages, and can write nothing. `post` runs only countersign.
name: countersign visual

on: # zizmor: ignore[dangerous-triggers] the job that runs the branch's code has no secret and no write token
  workflow_run:
    workflows: [CI]
    types: [completed]
  issue_comment:
    types: [created]

permissions: {}

env:
  PULL: ${{ github.event.issue.number || github.event.workflow_run.pull_requests[0].number }}

jobs:
  capture:
    name: countersign capture
    # Only saves jobs: countersign checks who is asking, and whether the head is a rework.
    if: >-
      (github.event.workflow_run.conclusion == 'success' && github.event.workflow_run.pull_requests[0] &&
        startsWith(github.event.workflow_run.head_commit.message, 'Rework after feedback')) ||
      (github.event.issue.pull_request && github.event.comment.user.type != 'Bot' &&
        (github.event.comment.author_association != 'NONE' || github.event.organization) &&
        contains(github.event.comment.body, '/visual') && !startsWith(github.event.comment.body, '<!-- countersign'))
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      actions: read # CI results
      checks: read # CI results
      contents: read # the configuration, the state and the code
      deployments: read # preview URLs
      issues: read # who asked
      pull-requests: read # its head and base
      statuses: read # CI results
    outputs:
      captured: ${{ steps.capture.outputs.report }}
    steps:
      # If visual.serve needs a toolchain, set it up here.

      - id: capture
        uses: OWNER/countersign@REF
        with:
          args: visual --pr ${{ env.PULL }} --if-due
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - if: steps.capture.outputs.report
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: countersign-visual
          path: ${{ runner.temp }}/countersign-visual
          overwrite: true
          retention-days: 1

  post:
    name: countersign screenshots
    needs: capture
    if: ${{ !cancelled() && (needs.capture.outputs.captured || needs.capture.result == 'failure') }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      actions: read # CI results
      checks: read # CI results
      contents: write # the branch that holds the pictures
      issues: read # who asked
      pull-requests: write # the comment
      statuses: read # CI results
    steps:
      - if: needs.capture.result == 'success'
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: countersign-visual
          path: ${{ runner.temp }}/countersign-visual
      - uses: OWNER/countersign@REF
        with:
          args: visual --pr ${{ env.PULL }} --if-due --post
        env:
          GITHUB_TOKEN: ${{ github.token }}
