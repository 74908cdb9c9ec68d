# Ends every process of one command, given $driver, $job and $tag. A process
# belongs to the command by its session, which no earlier job shares, by its
# parent, or, if it left both behind, by the tag in its environment. Each is
# stopped when it is found, so that none can fork out of reach.
found=" ";
belongs() {
  local stat entry;
  read -r stat <"/proc/$1/stat" || return;
  set -- "$1" ${stat##*) };
  [[ $4 == "$job" || $5 == "$driver" || $found == *" $3 "* ]] && return;
  while read -rd '' entry; do
    [[ $entry == "$tag" ]] && return;
  done <"/proc/$1/environ";
  return 1;
};
while before=$found; do
  for pid in /proc/[0-9]*; do
    pid=${pid#/proc/};
    if [[ $pid != "$driver" && $found != *" $pid "* ]] && belongs "$pid"; then
      kill -STOP "$pid";
      found+="$pid ";
    fi;
  done;
  [[ $found == "$before" ]] && break;
done;
kill -KILL $found;
