// Keeps a shell's variables those of the workspace that it is in. The shell looks for a workspace's `.git` file by
// itself, and starts Slipway only when that has changed. PORT counts as the user's own unless it equals SLIPWAY_PORT.
// `shell-variables` prints "<port> <item>.", where the dot keeps an item's last line break. Nothing is evaluated.
import type { Shell } from "./shells.ts";

const POSIX = `_slipway_variables() {
  local dir=. line= found= answer=
  while [ -z "$found" ] && [ -d "$dir" ] && ! [ "$dir" -ef / ]; do
    if [ -f "$dir/.git" ] && [ -r "$dir/.git" ]; then IFS= read -r line < "$dir/.git" || :; fi
    case @{line##*/} in slipway-*) found=$line ;; esac
    dir=$dir/..
  done
  if [ "@{_slipway_workspace-unknown}" = "$found" ]; then return 0; fi
  _slipway_workspace=$found
  if [ -n "@{SLIPWAY_PORT-}" ] && [ "@{PORT-}" = "$SLIPWAY_PORT" ]; then unset PORT; fi
  unset SLIPWAY_PORT SLIPWAY_ITEM
  if [ -n "$found" ]; then answer=$(command slipway shell-variables 2>/dev/null) || answer=; fi
  if [ -z "$answer" ]; then return 0; fi
  answer=@{answer%.}
  export SLIPWAY_PORT="@{answer%% *}" SLIPWAY_ITEM="@{answer#* }"
  if [ -z "@{PORT-}" ]; then export PORT="$SLIPWAY_PORT"; fi
}
_slipway_variables`;

// Bash has no hook for `cd`. The prompt after this one may want the last command's status.
const BASH = `${POSIX}
_slipway_prompt() { local code=$?; _slipway_variables; return "$code"; }
case @{PROMPT_COMMAND-} in
  *_slipway_prompt*) ;;
  *) PROMPT_COMMAND="_slipway_prompt@{PROMPT_COMMAND:+;$PROMPT_COMMAND}" ;;
esac`;

const ZSH = `${POSIX}
typeset -gaU chpwd_functions
chpwd_functions+=(_slipway_variables)`;

const FISH = String.raw`function __slipway_variables --on-variable PWD
    set -l dir (pwd -P 2>/dev/null)
    set -l found ""
    while test -z "$found"; and string match -q -- '/*' "$dir"
        if test -f "$dir/.git"; and test -r "$dir/.git"
            set found (string match -r -- '.*/slipway-[^/]*$' < "$dir/.git")
        end
        set dir (string replace -r -- '/[^/]*$' '' "$dir")
    end
    set -q __slipway_workspace; and test "$__slipway_workspace" = "$found"; and return 0
    set -g __slipway_workspace "$found"
    test -n "$SLIPWAY_PORT"; and test "$PORT" = "$SLIPWAY_PORT"; and set -eg PORT
    set -eg SLIPWAY_PORT
    set -eg SLIPWAY_ITEM
    test -n "$found"; or return 0
    set -l answer (command slipway shell-variables 2>/dev/null | string collect)
    set -l port
    set -l item
    string match -rq -- '(?s)^(?<port>\d+) (?<item>.*)\.$' "$answer"; or return 0
    set -gx SLIPWAY_PORT $port
    set -gx SLIPWAY_ITEM $item
    test -n "$PORT"; or set -gx PORT $port
end
__slipway_variables`;

/** Above, "@{" stands for the shell's dollar and brace, which a template would take for its own. */
export const shellVariables = (shell: Shell): string =>
  ({ bash: BASH, zsh: ZSH, fish: FISH })[shell].replaceAll("@{", "$\u007b");
