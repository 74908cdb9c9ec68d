# What a command's bash runs first, given the variables that it unsets at its end.
# Functions from the environment or from the command may hide any builtin.
exec 8<&-
unset -v REPLY LC_ALL
export -n SHELL
cd -- "$__hs_dir" 2>/dev/null || { mkdir -p -- "$__hs_home" && cd -- "$__hs_home"; } || cd /

# As in an environment, a variable keeps no attribute and is no array.
__hs_restore() {
  builtin unset -v OLDPWD
  builtin export OLDPWD
  declare() { case $1 in -f*) builtin export -f "$2" ;; *[aA]*) ;; *) builtin export "$2" ;; esac; }
  builtin eval "$__hs_exports"
  builtin unset -f declare
  builtin eval "$__hs_given"
}

{
  __hs_restore
  # This gives its functions and options. The saved state wins over the rest, or
  # PATH would grow with every command.
  if [[ $__hs_bash_env == true ]]; then
    __hs_dir=$PWD
    builtin eval ". \"$BASH_ENV\"" </dev/null >/dev/null
    builtin cd -- "$__hs_dir"
    __hs_restore
  fi
  # With a status after it, this hands the state to the kept shell and gives that status.
  builtin readonly __hs_save='builtin unset -v HERMES_SANDBOX_COMMAND; builtin export -n PWD
    { builtin pwd && builtin printf // && builtin declare -px && builtin declare -pfx && builtin printf "#end"; } >>"/proc/$PPID/fd/9"
    builtin export PWD; __hs_status() { builtin return "$1"; }; __hs_status'
  BASH_EXECUTION_STRING=$__hs_script IFS=$' \t\n' SECONDS=0
  builtin export -n __hs_save BASH_EXECUTION_STRING
  builtin unset __hs_{script,dir,home,exports,given,bash_env,entry,restore}
} 2>/dev/null
