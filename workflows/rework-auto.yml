# Carries out one order: implement an issue, rework a pull request, or review one through a CLI.
# `work` runs the agent and can write nothing. `publish` can write, and runs only countersign.
name: countersign rework

on:
  workflow_call:
    inputs:
      order: { description: One order from the step, type: string, required: true }
    secrets:
      COUNTERSIGN_TOKEN:
      COUNTERSIGN_APP_PRIVATE_KEY:
      COUNTERSIGN_REVIEWER_TOKEN:
      ANTHROPIC_API_KEY:
      OPENAI_API_KEY:
      CLAUDE_CODE_OAUTH_TOKEN:
      CODEX_AUTH_JSON:

permissions: {}

env:
  LEASE: ${{ fromJSON(inputs.order).lease }}

jobs:
  work:
    name: countersign work
    runs-on: ubuntu-latest
    timeout-minutes: ${{ fromJSON(inputs.order).minutes }}
    permissions:
      contents: read # the configuration, the lease and the code
    env:
      CLAUDE_CLI: ${{ contains(fromJSON(inputs.order).runtimes, 'claude') && '@anthropic-ai/claude-code@2.1.358' || '' }}
      CODEX_CLI: ${{ contains(fromJSON(inputs.order).runtimes, 'codex') && '@openai/codex@0.177.4' || '' }}
    outputs:
      digest: ${{ steps.work.outputs.digest }}
    steps:
      - id: cache
        if: env.CLAUDE_CLI || env.CODEX_CLI
        uses: actions/cache/restore@cdf6c1fa76f9f475f3d7449005a359c84ca0f306 # v5.0.3
        with:
          path: ${{ runner.temp }}/agent-clis
          key: countersign-${{ runner.os }}-${{ runner.arch }}-${{ env.CLAUDE_CLI }}-${{ env.CODEX_CLI }}
      - name: Install the agent's CLI
        if: (env.CLAUDE_CLI || env.CODEX_CLI) && steps.cache.outputs.cache-hit != 'true'
        run: |
          mkdir -p "$RUNNER_TEMP/agent-clis" && cd "$RUNNER_TEMP/agent-clis"
          echo '{"allowScripts": {"@anthropic-ai/claude-code": true}}' > package.json # or npm 12 leaves it unusable
          npm install --no-audit --no-fund ${CLAUDE_CLI:+"$CLAUDE_CLI"} ${CODEX_CLI:+"$CODEX_CLI"}
      # Saved now, not when the job ends, so that nothing an agent did can enter the cache.
      - if: (env.CLAUDE_CLI || env.CODEX_CLI) && steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@cdf6c1fa76f9f475f3d7449005a359c84ca0f306 # v5.0.3
        with:
          path: ${{ runner.temp }}/agent-clis
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - name: Prepare the CLI's sandbox
        if: env.CLAUDE_CLI || env.CODEX_CLI
        run: |
          echo "$RUNNER_TEMP/agent-clis/node_modules/.bin" >> "$GITHUB_PATH"
          # A self-hosted runner is left as its owner set it up.
          [ "$RUNNER_ENVIRONMENT" = github-hosted ] || exit 0
          if ! command -v bwrap || ! command -v socat; then
            sudo apt-get update -qq && sudo apt-get install -qq bubblewrap socat
          fi
          sudo sysctl -e -w kernel.apparmor_restrict_unprivileged_userns=0

      # Add the steps that set up your language's toolchain here.

      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: countersign-briefs
          path: ${{ runner.temp }}/countersign-work
      - name: Keep only this order's brief
        run: find "$RUNNER_TEMP/countersign-work" -type f ! -name "$LEASE.*" -delete
      - id: work
        uses: OWNER/countersign@REF
        with:
          args: work ${{ env.LEASE }}
        env:
          COUNTERSIGN_DIGEST: ${{ fromJSON(inputs.order).digest }}
          GITHUB_TOKEN: ${{ github.token }}
          ANTHROPIC_API_KEY: ${{ contains(fromJSON(inputs.order).keys, 'ANTHROPIC_API_KEY') && secrets.ANTHROPIC_API_KEY || '' }} # zizmor: ignore[secrets-outside-env]
          OPENAI_API_KEY: ${{ contains(fromJSON(inputs.order).keys, 'OPENAI_API_KEY') && secrets.OPENAI_API_KEY || '' }} # zizmor: ignore[secrets-outside-env]
          CLAUDE_CODE_OAUTH_TOKEN: ${{ contains(fromJSON(inputs.order).keys, 'CLAUDE_CODE_OAUTH_TOKEN') && secrets.CLAUDE_CODE_OAUTH_TOKEN || '' }} # zizmor: ignore[secrets-outside-env]
          CODEX_AUTH_JSON: ${{ contains(fromJSON(inputs.order).keys, 'CODEX_AUTH_JSON') && secrets.CODEX_AUTH_JSON || '' }} # zizmor: ignore[secrets-outside-env]
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: countersign-result-${{ env.LEASE }}
          path: ${{ runner.temp }}/countersign-work/${{ env.LEASE }}.result.json
          retention-days: 1

  publish:
    name: countersign publish
    needs: work
    if: ${{ !cancelled() }} # failed work is settled too
    runs-on: ubuntu-latest
    timeout-minutes: 30 # an action with no release is built from source
    permissions: { actions: read, checks: read, contents: write, issues: write, pull-requests: write, statuses: write }
    steps:
      - if: needs.work.result == 'success'
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: countersign-result-${{ env.LEASE }}
          path: ${{ runner.temp }}/countersign-work
      - uses: OWNER/countersign@REF
        with:
          args: publish ${{ env.LEASE }}
        env:
          COUNTERSIGN_DIGEST: ${{ needs.work.outputs.digest }}
          GITHUB_TOKEN: ${{ github.token }}
          COUNTERSIGN_TOKEN: ${{ secrets.COUNTERSIGN_TOKEN }} # zizmor: ignore[secrets-outside-env]
          COUNTERSIGN_APP_ID: ${{ vars.COUNTERSIGN_APP_ID }}
          COUNTERSIGN_APP_PRIVATE_KEY: ${{ secrets.COUNTERSIGN_APP_PRIVATE_KEY }} # zizmor: ignore[secrets-outside-env]
          COUNTERSIGN_REVIEWER_TOKEN: ${{ secrets.COUNTERSIGN_REVIEWER_TOKEN }} # zizmor: ignore[secrets-outside-env]
          # No model is called here: a change that holds one of these is refused.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }} # zizmor: ignore[secrets-outside-env]
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env]
          CLAUDE_CODE_OAUTH_TOKEN: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }} # zizmor: ignore[secrets-outside-env]
          CODEX_AUTH_JSON: ${{ secrets.CODEX_AUTH_JSON }} # zizmor: ignore[secrets-outside-env]
