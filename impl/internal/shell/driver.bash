# The loop that a kept shell runs, given $__hs_token. It starts a new bash for
# each command, one command ahead, and runs nothing of the user's itself.
#
#   shell   an empty frame on stderr, once
#   host    TOKEN MODE\n, where MODE is "merged" or "apart"
#   shell   frame "ready DRIVER JOB"
#   host    N\n and N bytes of set-up, which the new bash reads
#   shell   the command's output, and frames that add up to a report: spaces,
#           "DIR\n//EXPORTS#end" if the command came to its end, "\nSTATUS LEFT",
#           the token and spaces
#   shell   if LEFT is 1, more output, and then an empty frame or the end
#   shell   unless merged, an empty frame on stderr or the end
#
# A frame is \036, the token, a payload and \0. Each is one short write, so a
# job's output cannot land inside it. Bash would flush at a newline, so a payload
# has @n for that, and @a for @.

# Each command gets all its variables from its set-up, so unset carries over too,
# and none of the image's can upset this loop.
set +o posix
__hs_bash=$BASH __hs_shell=$SHELL
export -n SHELLOPTS BASHOPTS
while IFS== read -rd '' name _; do unset -v "$name"; done <"/proc/$$/environ" 2>/dev/null
export LC_ALL=C

frame() { printf '\036%s%s\0' "$__hs_token" "$1"; }

# Reports go through a pipe, which needs no space and obeys no ulimit, to a
# process that cuts them into frames. Padding pushes the last one out.
exec 9> >(while read -rN 480 chunk; do chunk=${chunk//@/@a}; frame "${chunk//$'\n'/@n}"; done)
framer=$!

# A new bash waits for its turn at one of two pipes, by turns.
exec 6<> <(:) 7<> <(:)
gate=6

# This is one line, so that bash numbers the command's own lines from 1. Our steps
# are hidden from the command's traps and tracing. The && keeps errexit and an ERR
# trap off eval's own status, if this bash leaves them on inside it.
runner='read -u 8 && read && read -rN "$REPLY" && eval "$REPLY" || exit; : "$0"; builtin eval -- "$BASH_EXECUTION_STRING"'
(builtin eval 'set -e; false; exit 0' && :)
(($?)) && runner+=' && { ((1)); } >&- 2>&-'
runner+='; { builtin eval "$__hs_save $?" && ((1)); } >&- 2>&-'

# Job control gives a command a process group of its own, and leaves it its stdin
# and the default action of SIGINT. With SHELL set, bash need not look its user up.
start_next() {
  gate=$((13 - gate))
  set -m
  SHELL=$__hs_shell "$__hs_bash" --norc -c "$runner" bash 8<"/proc/$$/fd/$gate" 2>&5 5>&- 6<&- 7<&- 9>&- &
  set +m
}

# Whatever outlives its parent becomes a child of the init process.
has_new_orphans() {
  local known=" $orphans " pid
  read -r orphans </proc/1/task/1/children
  for pid in $orphans; do [[ $known == *" $pid "* ]] || return 0; done
  return 1
}

output_is_held() {
  local fd
  for fd in /proc/[0-9]*/fd/*; do
    [[ $fd != /proc/$$/* && ($fd -ef /proc/$$/fd/1 || $fd -ef /proc/$$/fd/5) ]] && return 0
  done
  return 1
}

# From here on stderr is the commands' alone: bash would report their deaths there.
exec 5>&2 2>/dev/null
frame >&5
start_next
has_new_orphans
left=0
while read -rn 64 word mode && [[ $word == "$__hs_token" ]] && kill -0 "$!"; do
  job=$!
  frame "ready $$ $job"
  echo >&"$gate"
  start_next
  wait "$job"
  status=$?
  if kill -0 -- "-$job" || has_new_orphans; then left=1; fi
  printf '\n%s%479s' "$status $left$__hs_token" '' >&9
  ((left)) && break
  [[ $mode == merged ]] || frame >&5
done

# A container without an init process would keep these two as zombies.
exec 9>&-
kill -KILL "$!"
wait "$!" "$framer"

# What the command left behind has 2 s to finish its output, as with docker exec.
# After that the engine discards it for as long as this shell lives. If that
# ended first, the job would die of SIGPIPE and the engine would stall the
# container's next exec.
((left)) || exit 0
for pause in 0.01 0.02 0.04 0.08 0.1 0.25{,,,,,,}; do
  output_is_held || exit 0
  read -rt "$pause" -u "$gate"
done
frame
frame >&5
while output_is_held; do read -rt 5 -u "$gate"; done
