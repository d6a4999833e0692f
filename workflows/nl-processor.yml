# Turns an order in plain language into an issue, and takes Telegram updates from a webhook relay.
name: countersign orders

on:
  issues:
    types: [labeled]
  repository_dispatch:
    types: [nl-order-process, telegram-update]

permissions: {}

jobs:
  step:
    name: countersign orders
    if: github.event_name != 'issues' || github.event.label.name == 'nl-order'
    permissions: { actions: read, checks: read, contents: write, issues: write, pull-requests: write, statuses: write }
    uses: ./.github/workflows/cross-review-dispatch.yml # zizmor: ignore[secrets-inherit] it names those it uses
    secrets: inherit
