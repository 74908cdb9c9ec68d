# Process 1 of an engine's namespaces: enter.sh ROOT DIR COMMAND...
# It stops the engine when stdin ends, so also when the caller is killed.
root=$1 dir=$2
shift 2
ip link set lo up
set -e
if [ -n "$root" ]; then
	# A chroot would not do: a runtime that joins a container's mounts leaves it.
	mount --bind "$root" "$root"
	mkdir -p "$root$dir" "$root/.old"
	mount --bind "$dir" "$root$dir"
	mount -t proc proc "$root/proc"
	mount --rbind /sys "$root/sys"
	mount --rbind /dev "$root/dev"
	cd "$root"
	pivot_root . .old
	cd /
	PATH=/usr/sbin:/usr/bin
	hash -r
	umount -l /.old
fi
mount --make-rshared /
# These hold the machine's containerd and Podman's locks, which the engine would otherwise share.
mount -t tmpfs tmpfs /run
mount -t tmpfs tmpfs /dev/shm
exec 3<&0
# Containers would inherit the signals that a background command ignores.
env --default-signal "$@" &
engine=$!
{ read -r _ <&3 || kill $engine; } &
wait $engine
