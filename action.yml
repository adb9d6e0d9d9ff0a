name: bro-audit gate
description: Fail a job whose Claude Code run was refused, looped or went around a guard.

inputs:
  path:
    description: The transcripts, or folders of them, one on a line.
    required: true
  version:
    description: The tag of the release to install. By default, the tag at which this action is used.
  preset:
    description: The presets, separated by commas. Empty leaves the choice to bro-audit.toml.
    default: unattended
  args:
    description: More arguments for `bro-audit gate`, one on a line.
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
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_RELEASES: ${{ inputs.releases }}
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
