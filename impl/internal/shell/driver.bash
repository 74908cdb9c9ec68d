# The loop that a kept shell runs, given $__hs_token. Comments are dropped and
# the lines joined before it is sent, so that bash numbers a command's own lines
# from 1: end every statement with a semicolon.
#
#   shell   an empty frame on stderr, once
#   host    MODE\n, which may have the words "again" and "merged"
#   shell   frame "ready DRIVER JOB"
#   host    N M\n, N bytes of setup, M bytes of command
#   shell   the command's output; frames "+CHUNK" with its exported variables if
#           they are not those last sent; frame "STATUS LEFT DIR"; and, unless
#           merged, an empty frame on stderr
#
# A frame is \036, the token, a payload and \0. Each is one write that is
# shorter than PIPE_BUF, so a background job's output cannot land inside it.

# A command hands its mode and state to this loop through memory that has no name.
for __hs_file in {/dev/shm,/tmp}/.hermes-sandbox-$$-$RANDOM; do
  if { : >"$__hs_file"; } 2>/dev/null; then
    exec 9<"$__hs_file";
    rm -f "$__hs_file";
    break;
  fi;
done;
__hs_file=/proc/$$/fd/9;

# Every command gets all its variables from its setup, so unset carries over too.
__hs_base=$(export -p);
unset -v $(compgen -e 2>/dev/null) 2>/dev/null;
LC_ALL=C;

__hs_frame() { printf '\036%s%s\0' "$__hs_token" "$1"; };

# Enters the first of the folders that exists.
__hs_enter() {
  local previous=${OLDPWD-};
  cd -- "$1" || cd -- "$2" || cd /;
  OLDPWD=${previous:-$PWD};
};

__hs_save() {
  builtin set +eux;
  builtin unset HERMES_SANDBOX_COMMAND;
  { builtin printf '%s\0' "$PWD"; builtin export -p; builtin printf '\0'; } >>"$__hs_file";
};

# Whatever outlives its parent becomes a child of the init process.
__hs_has_new_orphans() {
  local known=" $__hs_orphans " pid;
  read -r __hs_orphans </proc/1/task/1/children;
  for pid in $__hs_orphans; do [[ $known == *" $pid "* ]] || return 0; done;
  return 1;
};

__hs_report() {
  local dir exports word i;
  __hs_mode=;
  if ! { read -rd '' __hs_mode && IFS= read -rd '' dir && IFS= read -rd '' exports; } <"$__hs_file"; then
    dir=;
  elif [[ $exports != "$__hs_sent" ]]; then
    __hs_sent=$exports;
    printf -v word %q "$exports";
    for ((i = 0; i < ${#word}; i += 4000)); do __hs_frame "+${word:i:4000}"; done;
  fi;
  __hs_frame "$__hs_status $__hs_left $dir";
  : >"$__hs_file";
};

__hs_output_is_held() {
  local fd;
  for fd in /proc/[0-9]*/fd/*; do
    [[ $fd != /proc/$$/* && ($fd -ef /proc/$$/fd/1 || $fd -ef /proc/$$/fd/2) ]] && return 0;
  done;
  return 1;
};

__hs_frame >&2;
__hs_has_new_orphans 2>/dev/null;
__hs_left=0 __hs_mode=again;
while [[ $__hs_left == 0 && $__hs_mode == *again* ]]; do
  # The subshell is forked before its command comes, and job control gives it a
  # process group of its own.
  set -m;
  (
    exec 9<&-;
    read -r __hs_mode || exit;
    __hs_frame "ready $$ $BASHPID";
    printf '%s\0' "$__hs_mode" 2>/dev/null >"$__hs_file";
    read -r __hs_n __hs_m && read -rN "$__hs_n" __hs_setup && read -rN "$__hs_m" __hs_command || exit;
    unset LC_ALL __hs_sent;
    eval "$__hs_setup";
    eval "$__hs_command";
    { builtin set -- "$?"; __hs_save; } 2>/dev/null;
    builtin exit "$1";
  ) &
  set +m;
  {
    wait "$!";
    __hs_status=$?;
    if kill -0 -- "-$!" || __hs_has_new_orphans; then __hs_left=1; fi;
    __hs_report;
  } 2>/dev/null;
  [[ $__hs_mode == *merged* ]] || __hs_frame >&2;
done;

# The engine discards this shell's output for as long as it lives. If it ended
# before a job that holds that output, the job would die of SIGPIPE and the
# engine would stall the container's next exec.
if ((__hs_left)) && __hs_output_is_held && exec 8<> <(:); then
  while read -rt 5 -u 8; (($? > 128)) && __hs_output_is_held; do :; done;
fi;
