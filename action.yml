name: countersign
description: One agent writes, another reviews, and nothing merges without a complete review of that exact commit
branding:
  icon: check-square
  color: green

inputs:
  args:
    description: The command and its flags. They are split at spaces and never seen by a shell.
    default: step
  binary:
    description: A countersign binary to run, in place of the one for this version of the action
    default: ""

outputs:
  work:
    description: A JSON array of the orders that this step claimed; empty for none
    value: ${{ steps.run.outputs.work }}
  matrix:
    description: The same orders, each as a string, in a form that can pass to another job
    value: ${{ steps.run.outputs.matrix }}
  digest:
    description: The SHA-256 of what `work` produced
    value: ${{ steps.run.outputs.digest }}
  report:
    description: The path of the HTML report, where the step wrote the daily summary
    value: ${{ steps.run.outputs.report }}
  verdict:
    description: approve, request-changes, disputed or incomplete, where the step reviewed
    value: ${{ steps.run.outputs.verdict }}
  phase:
    description: Where the pull request stands after the step
    value: ${{ steps.run.outputs.phase }}

runs:
  using: composite
  steps:
    - id: run
      name: Run countersign
      shell: bash
      env:
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_BINARY: ${{ inputs.binary }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        JOB_TOKEN: ${{ github.token }}
      run: |
        binary=${INPUT_BINARY:-${COUNTERSIGN_BINARY:-}}
        [ -n "$binary" ] || binary=$(bash "$GITHUB_ACTION_PATH/scripts/action-binary")
        unset JOB_TOKEN
        read -r -d '' -a args <<<"$INPUT_ARGS" || true
        exec "$binary" "${args[@]}"
