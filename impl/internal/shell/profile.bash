# Reads the files that a login shell reads. What they have exported is saved
# even if they end the shell or replace it.
exec >/dev/null 2>&1
__hs_path=$PATH

# Many profiles set PATH anew, which would hide the image's programs. So the
# image's folders keep their order, and the profile's go before them up to the
# first that is the image's or the system's, and after them from there.
__hs_finish() {
  set -f +aeu
  local IFS=: dir before= after= past=
  for dir in $PATH; do
    [[ $dir =~ ^(/usr(/local)?)?/s?bin$ ]] && past=1
    if [[ :$__hs_path: == *:"$dir":* ]]; then past=1; elif [[ $past ]]; then after+=:$dir; else before+=$dir:; fi
  done
  builtin export PATH="$before$__hs_path$after"
  builtin unset -v OLDPWD __hs_file
}

trap '__hs_finish; eval "$__hs_save 0"' EXIT
[[ -o posix ]] || exec() { (($# == 0)) || exit; }
. /etc/profile || :
for __hs_file in ~/.bash_profile ~/.bash_login ~/.profile; do
  [[ -r $__hs_file ]] && { . "$__hs_file" || :; break; }
done
trap - EXIT
__hs_finish
