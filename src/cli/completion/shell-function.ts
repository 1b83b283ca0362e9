import { WORKSPACE_COMMANDS } from "../commands/workspaces/index.ts";
import { shellVariables } from "./shell-variables.ts";
import type { Shell } from "./shells.ts";

const START_OPTIONS = Object.keys(WORKSPACE_COMMANDS.find(({ name }) => name === "start")?.options ?? {});
const WITH_VALUE = ["--rig", ...START_OPTIONS.flatMap((syntax) => /^(\S+) </.exec(syntax)?.[1] ?? [])];

// `start` still prints its path, so `cd "$(slipway start x)"` works with the function as without it.
// With a word after its item it launches a command, which needs the terminal, and the shell stays where it is.
// The way back is asked for before `finish` and `gc`, while the current directory still tells the rig.
const POSIX = String.raw`slipway() {
  local word verb= skip= dashes= count=0 answer= code=0
  for word in "$@"; do
    if [ -n "$skip" ]; then skip=; continue; fi
    case $dashes$word in
      --) dashes=x ;;
      ${WITH_VALUE.join(" | ")}) skip=1 ;;
      -*) ;;
      *) if [ "$count" = 0 ]; then verb=$word; fi; count=$((count + 1)) ;;
    esac
  done
  if [ "$verb" = start ] && [ "$count" -gt 2 ]; then verb=exec; fi
  case $verb in
    start)
      answer=$(command slipway "$@") || code=$?
      if [ -n "$answer" ]; then printf '%s\n' "$answer"; fi
      if [ "$code" = 0 ] && [ -d "$answer" ]; then cd -- "$answer" || code=$?; fi
      ;;
    finish | gc)
      answer=$(command slipway way-back 2>/dev/null) || answer=$HOME
      command slipway "$@" || code=$?
      if [ ! -d "$PWD" ]; then cd -- "$answer" || code=$?; fi
      ;;
    *) command slipway "$@" || code=$? ;;
  esac
  _slipway_variables
  return "$code"
}`;

const FISH = String.raw`function slipway
    set -l words
    set -l skip
    set -l dashes
    for word in $argv
        if test -n "$skip"
            set skip
        else if test -n "$dashes"; or not string match -q -- '-*' $word
            set -a words $word
        else if contains -- $word ${WITH_VALUE.join(" ")}
            set skip 1
        else if contains -- $word --
            set dashes 1
        end
    end
    set -l verb $words[1]
    if test "$verb" = start; and set -q words[3]
        set verb exec
    end
    switch "$verb"
        case start
            set -l answer (command slipway $argv)
            set -l code $status
            if set -q answer[1]
                printf '%s\n' $answer
            end
            # Fish runs a command substitution in the same shell, where a change of folder would last.
            if test $code = 0; and test -d "$answer"; and not status is-command-substitution
                cd $answer
            end
            return $code
        case finish gc
            set -l answer (command slipway way-back 2>/dev/null; or echo $HOME)
            command slipway $argv
            set -l code $status
            test -d "$PWD"; or cd $answer
            return $code
        case '*'
            command slipway $argv
    end
end`;

export const shellFunction = (shell: Shell): string => `${shell === "fish" ? FISH : POSIX}\n${shellVariables(shell)}`;
