#!/usr/bin/env bash
# What action.yml runs: installs a release, with its checksum checked, and runs the gate.
set -euo pipefail

fail() {
	echo "::error title=bro-audit::$1"
	exit 2
}

version=${INPUT_VERSION:-${ACTION_REF:-}}
[[ $version =~ ^v[0-9][0-9A-Za-z.+-]*$ ]] || fail "set the input version to the tag of a release, such as v1.0.0"
case $(uname -sm) in
"Linux x86_64") platform=linux_amd64 ;;
"Linux aarch64") platform=linux_arm64 ;;
"Darwin x86_64") platform=darwin_amd64 ;;
"Darwin arm64") platform=darwin_arm64 ;;
*) fail "there is no release for this kind of runner" ;;
esac

args=(--format github)
[[ -z ${INPUT_PRESET:-} ]] || args+=("--preset=$INPUT_PRESET")
add_lines() {
	while IFS= read -r line; do
		line=${line%$'\r'}
		[[ -z $line ]] || args+=("$line")
	done <<<"$1"
}
add_lines "${INPUT_ARGS:-}"
args+=(--)
flags=${#args[@]}
add_lines "${INPUT_PATH:-}"
((${#args[@]} > flags)) || fail "the input path is empty, as it is when the step that runs Claude Code left no transcript"

name=bro-audit_${version}_$platform
releases=${INPUT_RELEASES:-$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download}
dir=$(mktemp -d "$RUNNER_TEMP/bro-audit.XXXXXX")
for file in "$name.tar.gz" SHA256SUMS; do
	curl --fail --silent --show-error --location --retry 3 --output "$dir/$file" --url "$releases/$version/$file" || fail "could not download $file"
done
sum=$(cd "$dir" && { sha256sum "$name.tar.gz" 2>/dev/null || shasum -a 256 "$name.tar.gz"; })
grep -qxF "$sum" "$dir/SHA256SUMS" || fail "$name.tar.gz does not match SHA256SUMS"
tar -C "$dir" -xzf "$dir/$name.tar.gz"
echo "$dir/$name" >>"$GITHUB_PATH"

exec "$dir/$name/bro-audit" gate "${args[@]}"
