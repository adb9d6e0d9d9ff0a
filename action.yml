name: bro-audit gate
description: Fail a job whose Claude Code run was refused, looped or went around a guard.

inputs:
  path:
    description: The transcripts, folders of them or globs, one on a line.
    required: true
  version:
    description: The tag of the release to install. By default, the tag at which this action is used. v1 means the latest v1.x.y.
  preset:
    description: The presets, separated by commas. Empty leaves the choice to bro-audit.toml.
    default: unattended
  expect:
    description: The calls that the job must have made, as permission rules such as `Bash(gh pr comment:*)`, one on a line.
  args:
    description: More arguments for `bro-audit gate`, such as `--max-blocks 5`. Quote a value that has spaces.
  releases:
    description: The URL under which each tag has its archives and SHA256SUMS. By default, this action's releases.

runs:
  using: composite
  steps:
    # Inputs reach the script through its environment, so the shell never reads them as code.
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/action.sh"'
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_PRESET: ${{ inputs.preset }}
        INPUT_EXPECT: ${{ inputs.expect }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_RELEASES: ${{ inputs.releases }}
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
