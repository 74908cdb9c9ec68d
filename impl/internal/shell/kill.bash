# Ends the processes of one command, given $driver, $job, $tag and the ids in
# $known. A process belongs to the command by its session, which no earlier job
# shares, by its parent or its session's leader, or, if it left those behind, by
# the tag in its environment. Each is stopped when it is found, so that none can
# fork out of reach.
#
# The container's root can neither signal another user's processes nor read
# their environment. So this prints the ids that it found, and then a line for
# each user who has to run it too.
found=" "
belongs() {
  local stat entry
  read -rd '' stat <"/proc/$1/stat"
  set -- "$1" ${stat##*) }
  [[ $4 == "$driver" ]] && return 1
  [[ $4 == "$job" || $5 == "$driver" || " $known$found" == *" "@("$1"|"$3"|"$5")" "* ]] && return
  while read -rd '' entry; do
    [[ $entry == "$tag" ]] && return
  done <"/proc/$1/environ"
  return 1
}
for ((again = 1; again--; )); do
  for pid in /proc/[0-9]*; do
    pid=${pid#/proc/}
    if [[ $found != *" $pid "* ]] && belongs "$pid"; then
      kill -STOP "$pid" && again=1
      found+="$pid "
    fi
  done
done
kill -KILL $found
echo $found
for dir in /proc/[0-9]*; do
  [[ -O $dir && -G $dir || $UID != 0 && $found != *" ${dir#/proc/} "* ]] || while read -r key id _; do
    case $key in Uid:) uid=$id ;; Gid:) echo "$uid:$id" ;; esac
  done <"$dir/status"
done
exit 0
