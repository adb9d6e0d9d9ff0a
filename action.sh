#!/usr/bin/env bash
# What action.yml runs: installs a release, with its checksum checked, and runs the gate.
set -euo pipefail

fail() {
	echo "::error title=bro-audit::$1"
	exit 2
}

# each_line TEXT COMMAND... runs the command with each line that is not blank, less the spaces around it.
each_line() {
	local line
	while read -r line; do
		[[ -z $line ]] || "${@:2}" "$line"
	done <<<"${1//$'\r'/}"
}

# add_option adds a line of the input args. One such as `--max-blocks 5` is split at its spaces, except within
# quotes. Any other, such as a value on a line of its own or `--cause=my hook`, is one argument.
add_option() {
	local several='^-[^=[:space:]]*([[:space:]]|=.*[[:space:]]--)' words
	if [[ $1 =~ $several ]]; then
		words=$(xargs printf '%s\n' <<<"$1") || fail "a quote in the input args is not closed"
		each_line "$words" add_argument ""
	else
		args+=("$1")
	fi
}

add_argument() { args+=("$1$2"); }

# add_path adds a path, or else the files that it matches as a glob. If there are none, the gate says so.
add_path() {
	local IFS=
	if [[ -e $1 ]]; then
		paths+=("$1")
	else
		# shellcheck disable=SC2206 # the glob is meant to expand, and the empty IFS keeps its spaces
		paths+=($1)
	fi
}

version=${INPUT_VERSION:-${ACTION_REF:-}}
[[ $version =~ ^v[0-9][0-9A-Za-z.+-]*$ ]] || fail "set the input version to the tag of a release, such as v1.0.0"
if [[ $version =~ ^v[0-9]+(\.[0-9]+)?$ ]]; then # a tag such as v1 stands for the latest release of its series
	version=$(git -C "$RUNNER_TEMP" ls-remote --refs --tags "${GITHUB_SERVER_URL:-}/${ACTION_REPOSITORY:-}" "$version.*" |
		grep -oE 'v[0-9]+\.[0-9]+\.[0-9]+$' | sort -V | tail -n 1) ||
		fail "found no release in that series; set the input version to the tag of a release, such as v1.0.0"
fi
case $(uname -sm) in
"Linux x86_64") platform=linux_amd64 ;;
"Linux aarch64") platform=linux_arm64 ;;
"Darwin x86_64") platform=darwin_amd64 ;;
"Darwin arm64") platform=darwin_arm64 ;;
*) fail "there is no release for this kind of runner" ;;
esac

args=(--format github)
[[ -z ${INPUT_PRESET:-} ]] || args+=("--preset=$INPUT_PRESET")
each_line "${INPUT_EXPECT:-}" add_argument --expect=
each_line "${INPUT_ARGS:-}" add_option

paths=()
shopt -s globstar 2>/dev/null || true # macOS has bash 3, where ** is one folder deep
each_line "${INPUT_PATH:-}" add_path
((${#paths[@]} > 0)) || fail "the input path is empty, as it is when the step that runs Claude Code left no transcript"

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

exec "$dir/$name/bro-audit" gate "${args[@]}" -- "${paths[@]}"
